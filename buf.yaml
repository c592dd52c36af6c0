version: v2
modules:
  - path: proto
lint:
  use: [STANDARD, COMMENTS]
  except: [SERVICE_SUFFIX]
  # Google chose this package's name.
  ignore: [proto/google]
breaking:
  use: [FILE]
