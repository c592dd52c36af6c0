// Makes a unary call, reads a stream and shows an error's field.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pb "eggladder/v1"
)

func main() {
	address := "localhost:50051"
	if len(os.Args) > 1 {
		address = os.Args[1]
	}
	if err := run(address); err != nil {
		log.Fatal(err)
	}
}

func run(address string) error {
	// From grpc-go 1.63 on, prefer grpc.NewClient with insecure.NewCredentials().
	conn, err := grpc.Dial(address, grpc.WithInsecure())
	if err != nil {
		return err
	}
	defer conn.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()

	eggs := pb.NewEggDropClient(conn)
	answer, err := eggs.MinDrops(ctx, &pb.MinDropsRequest{Eggs: 2, Floors: proto.Int64(100)})
	if err != nil {
		return err
	}
	fmt.Printf("2 eggs and 100 floors take %d drops\n", answer.GetMinDrops())

	board := &pb.Board{Preset: pb.Preset_PRESET_CHUTES_AND_LADDERS}
	stream, err := pb.NewSnakesLaddersClient(conn).StreamLevels(ctx, &pb.StreamLevelsRequest{Board: board})
	if err != nil {
		return err
	}
	for {
		message, err := stream.Recv()
		if err == io.EOF {
			break
		}
		if err != nil {
			return err
		}
		switch event := message.Event.(type) {
		case *pb.StreamLevelsResponse_Level:
			fmt.Printf("level %d holds %d\n", event.Level.GetThrows(), len(event.Level.Squares))
		case *pb.StreamLevelsResponse_Summary:
			fmt.Printf("the shortest game takes %d throws\n", event.Summary.GetMinThrows())
		}
	}

	_, err = eggs.MinDrops(ctx, &pb.MinDropsRequest{Eggs: 0, Floors: proto.Int64(100)})
	for _, detail := range status.Convert(err).Details() {
		if bad, ok := detail.(*errdetails.BadRequest); ok {
			for _, violation := range bad.FieldViolations {
				fmt.Printf("refused %s: %s\n", violation.Field, violation.Description)
			}
			return nil
		}
	}
	return err
}
