"""The calls, over gRPC. Only this package needs grpcio, and it is loaded on first use."""
