# All the engines in one image. From the top of the checkout:
#   docker build --file docs/containers/Dockerfile --tag siblings .

FROM rust:1.95-bookworm AS build
WORKDIR /src
# Never state/, which may hold your keys.
COPY Cargo.toml Cargo.lock ./
COPY crates crates
COPY engines engines
COPY xtask xtask
RUN cargo build --release --locked --workspace --exclude xtask \
 && for engine in engines/*; do install -D -t /out "target/release/${engine#engines/}" || exit; done

FROM debian:bookworm-slim
ARG PROGRAMS="poppler-utils pandoc ffmpeg espeak-ng python3-venv fonts-noto-core fonts-noto-color-emoji fonts-wqy-microhei"
RUN apt-get update \
 && apt-get install --yes --no-install-recommends \
      ca-certificates git openssh-client tini tzdata $PROGRAMS \
 && rm -rf /var/lib/apt/lists/*
# ssh refuses to run for a user who is not in /etc/passwd.
RUN useradd --uid 10001 --user-group --home-dir /data --no-create-home siblings \
 && install -d -o siblings -g siblings /data
COPY --from=build /out/ /usr/local/bin/
USER 10001:10001
ENV SIBLINGS_HOME=/data HOME=/data LANG=C.UTF-8
WORKDIR /data
VOLUME /data
# As process 1 an engine would ignore SIGTERM, and leave orphans unreaped.
ENTRYPOINT ["tini", "--"]
