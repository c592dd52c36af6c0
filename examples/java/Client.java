import com.google.protobuf.InvalidProtocolBufferException;
import com.google.rpc.BadRequest;
import eggladder.v1.Board;
import eggladder.v1.EggDropGrpc;
import eggladder.v1.MinDropsRequest;
import eggladder.v1.Preset;
import eggladder.v1.SnakesLaddersGrpc;
import eggladder.v1.StreamLevelsRequest;
import io.grpc.Channel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.StatusRuntimeException;
import io.grpc.protobuf.StatusProto;
import java.util.concurrent.TimeUnit;

/** Makes a unary call, reads a stream and shows an error's field. */
public final class Client {
  public static void main(String[] args) throws Exception {
    var address = args.length > 0 ? args[0] : "localhost:50051";
    var channel = ManagedChannelBuilder.forTarget(address).usePlaintext().build();
    try {
      run(channel);
    } finally {
      channel.shutdownNow().awaitTermination(5, TimeUnit.SECONDS);
    }
  }

  private static void run(Channel channel) throws InvalidProtocolBufferException {
    var eggs = EggDropGrpc.newBlockingStub(channel).withDeadlineAfter(30, TimeUnit.SECONDS);
    var request = MinDropsRequest.newBuilder().setEggs(2).setFloors(100).build();
    System.out.printf("2 eggs and 100 floors take %d drops%n", eggs.minDrops(request).getMinDrops());

    var board = Board.newBuilder().setPreset(Preset.PRESET_CHUTES_AND_LADDERS);
    SnakesLaddersGrpc.newBlockingStub(channel)
        .streamLevels(StreamLevelsRequest.newBuilder().setBoard(board).build())
        .forEachRemaining(
            message -> {
              if (message.hasLevel()) {
                var level = message.getLevel();
                System.out.printf("level %d holds %d%n", level.getThrows(), level.getSquaresCount());
              } else if (message.hasSummary()) {
                var game = message.getSummary();
                System.out.printf("the shortest game takes %d throws%n", game.getMinThrows());
              }
            });

    try {
      eggs.minDrops(request.toBuilder().setEggs(0).build());
    } catch (StatusRuntimeException error) {
      var details = StatusProto.fromThrowable(error).getDetailsList().stream();
      var detail = details.filter(any -> any.is(BadRequest.class)).findAny().orElseThrow(() -> error);
      for (var violation : detail.unpack(BadRequest.class).getFieldViolationsList()) {
        System.out.printf("refused %s: %s%n", violation.getField(), violation.getDescription());
      }
    }
  }
}
