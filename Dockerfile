FROM node:24.13.0-bookworm AS build
WORKDIR /source
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:24.13.0-bookworm-slim
# Sandboxes see this image's system directories, so add the toolchains that your tasks need here.
RUN apt-get update \
  && apt-get install -y --no-install-recommends bubblewrap ca-certificates git procps python3 \
  && rm -rf /var/lib/apt/lists/* \
  && install -d -o node -g node -m 700 /var/lib/pawl \
  && ln -s /opt/pawl/dist/src/cli/launch.js /usr/local/bin/pawl
COPY --from=build /source/package.json /opt/pawl/
COPY --from=build /source/node_modules /opt/pawl/node_modules
COPY --from=build /source/dist /opt/pawl/dist
COPY --from=build /source/examples /opt/pawl/examples
USER node
ENV PAWL_HOME=/var/lib/pawl
ENTRYPOINT ["pawl"]
