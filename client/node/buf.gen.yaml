# Run from the repository's root, by `make generate`.
version: v2
clean: true
plugins:
  - local: client/node/node_modules/.bin/protoc-gen-ts_proto
    out: client/node/src/gen
    opt:
      - env=node
      - esModuleInterop=true
      - importSuffix=.js
      - outputJsonMethods=false
      - outputServices=grpc-js
      - removeEnumPrefix=true
      - useExactTypes=false
