# From the repository root:
#   docker build -f deploy/Dockerfile -t cloudtick:0.1.0 .
#   docker build -f deploy/Dockerfile -t cloudtick:0.1.0-cuda --target cuda .
ARG NODE_IMAGE=node:24-bookworm-slim
ARG CUDA_IMAGE=nvidia/cuda:12.8.1-cudnn-runtime-ubuntu24.04

FROM ${NODE_IMAGE} AS build
WORKDIR /app
ENV DO_NOT_TRACK=1 ONNXRUNTIME_NODE_INSTALL=skip
COPY . .
RUN npm ci && npm prune --omit=dev --ignore-scripts
RUN mkdir /product && cp -r package.json dist examples proto python /product

FROM build AS build-cuda
# The package's own install script fetches the CUDA provider.
RUN ONNXRUNTIME_NODE_INSTALL=cuda12 node node_modules/onnxruntime-node/script/install.js

FROM ${CUDA_IMAGE} AS cuda
COPY --from=build /usr/local/bin/node /usr/local/bin/node
COPY --from=build-cuda /app/node_modules /app/node_modules
COPY --from=build /product /app
WORKDIR /tmp
USER 1000:1000
ENTRYPOINT ["node", "/app/dist/cloudtick.js"]
CMD ["--help"]

FROM ${NODE_IMAGE} AS cpu
COPY --from=build /app/node_modules /app/node_modules
COPY --from=build /product /app
WORKDIR /tmp
USER 1000:1000
ENTRYPOINT ["node", "/app/dist/cloudtick.js"]
CMD ["--help"]
