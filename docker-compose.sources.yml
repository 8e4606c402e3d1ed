# Serves SOURCE_FOLDER as the source `data`. That lets callers read it, so they need a token.
# Give this file after docker-compose.yml, as docs/deployment.md says.

services:
  hashlane:
    environment:
      HASHLANE_SOURCE: data=/sources/data
      HASHLANE_TOKEN_FILE: /etc/hashlane/tokens
      HASHLANE_ALLOW_UNAUTHENTICATED: "false"
    # In the short form, Docker would make a mistyped path into an empty folder.
    volumes:
      - type: bind
        source: ${SOURCE_FOLDER:?name the folder to serve}
        target: /sources/data
        read_only: true
      - type: bind
        source: ${TOKEN_FILE:?name a file of tokens, since a source needs one}
        target: /etc/hashlane/tokens
        read_only: true

  bench:
    environment: [HASHLANE_TOKEN]
