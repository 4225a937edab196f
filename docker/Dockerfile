# The student's image, which is the default, and the instructor's: see docs/docker.md.
# The context is the whole kit or, for the student's image, a handout.
# It uses no feature of BuildKit, and every stage succeeds, since the legacy builder builds them all.
ARG BASE=debian:12-slim
ARG DEVICE=cpu

FROM $BASE AS system
RUN apt-get update \
    && apt-get install -y --no-install-recommends gdb-minimal less nano \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt/* \
    && useradd --uid 1000 --create-home --shell /bin/bash clinic \
    && chmod 1777 /home/clinic \
    && ln -s /clinic/clinic /usr/local/bin/clinic
ENV CLINIC_HOME=/opt/torch-clinic LANG=C.UTF-8
WORKDIR /clinic

FROM system AS environment
ARG DEVICE=cpu
ARG CLINIC_MICROMAMBA_URL
ENV CLINIC_BUILDS_IMAGE=1
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates curl
COPY environment/setup.sh environment/*.txt environment/
COPY docker/install docker/
RUN docker/install "$DEVICE"

FROM environment AS pruned
COPY docker/prune docker/
RUN docker/prune

# No solution is compiled in this stage, or in any that leads to the student's image.
FROM environment AS kit
ARG DEVICE=cpu
COPY . .
RUN docker/prebuild "$DEVICE" starters

FROM kit AS whole-kit
ARG DEVICE=cpu
RUN docker/prebuild "$DEVICE" solutions seal

FROM kit AS handout
ARG DEVICE=cpu
RUN docker/prebuild "$DEVICE" hand_out starters seal

FROM system AS system-cpu

# NVIDIA's container hook, which Enroot and Pyxis use, passes no GPU without these variables.
FROM system AS system-cuda
ENV NVIDIA_VISIBLE_DEVICES=all NVIDIA_DRIVER_CAPABILITIES=compute,utility

FROM system-$DEVICE AS runtime
COPY --from=pruned /opt/torch-clinic /opt/torch-clinic
RUN printf '%s\n' '#!/bin/sh' 'exec /clinic/clinic exec ctest "$@"' >/usr/local/bin/ctest && chmod +x /usr/local/bin/ctest
# Any user may be named at run time, and one with no account has no name for the prompt.
RUN printf '%s\n' 'PS1="clinic:\w\\$ "' '/clinic/clinic' >/home/clinic/.bashrc
ENV HOME=/home/clinic CLINIC_DATA=/clinic/work/.data
USER 1000:1000
CMD ["bash"]

FROM runtime AS instructor
COPY --from=whole-kit /clinic /clinic

FROM runtime AS student
COPY --from=handout /clinic /clinic
