version: v2
clean: true
inputs:
  - directory: ../../proto
    # Columns map to typed arrays through the codecs in src/columns.ts.
    exclude_paths: [../../proto/cloudtick/v1/columns.proto]
plugins:
  - local: protoc-gen-ts_proto
    out: src/generated
    strategy: all
    opt:
      - Mcloudtick/v1/columns.proto=../../../columns
      - emitImportedFiles=false
      - importSuffix=.ts
      - oneof=unions-value
      - removeEnumPrefix=true
      - unrecognizedEnum=false
      - outputJsonMethods=false
      - outputPartialMethods=false
      - outputServices=generic-definitions
      - exportCommonSymbols=false
      - esModuleInterop=true
