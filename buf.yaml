version: v2
modules:
  - path: proto
lint:
  use: [STANDARD, COMMENTS]
  except: [SERVICE_SUFFIX]
  # Others chose the names in these.
  ignore: [proto/google, proto/grpc]
breaking:
  use: [FILE]
