# repo2docker's own environments end at Python 3.14, so Binder builds this file instead.
FROM python:3.15-slim-trixie

ARG NB_USER=jovyan
ARG NB_UID=1000
RUN useradd --create-home --uid "${NB_UID}" "${NB_USER}"
ENV HOME=/home/${NB_USER} SHELL=/bin/bash

COPY . /opt/course
RUN python -m pip install --no-cache-dir "/opt/course[scale]"

USER ${NB_USER}
WORKDIR ${HOME}
RUN bash /opt/course/binder/create_workspace.sh
CMD ["jupyter", "lab", "--ip=0.0.0.0", "--no-browser"]
