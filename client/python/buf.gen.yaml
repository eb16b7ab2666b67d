# Run from the repository's root, by `make generate`. Stubs made by protoc 3.21
# load on every protobuf runtime from 3.20 on.
version: v2
plugins:
  - protoc_builtin: python
    out: client/python/src
  - protoc_builtin: pyi
    out: client/python/src
  - local: grpc_python_plugin
    out: client/python/src
