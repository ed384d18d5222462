FROM python:3.13-slim AS build
# --build-arg EXTRAS=ner adds the model that finds more names.
ARG EXTRAS=""
ENV HF_HOME=/opt/models
WORKDIR /build
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY src src
RUN python -m venv /opt/maskwire \
    && /opt/maskwire/bin/pip install --no-cache-dir --constraint constraints.txt ".[ocr${EXTRAS:+,$EXTRAS}]" \
    && /opt/maskwire/bin/python -c "from maskwire.library import warm_up; warm_up()" \
    && mkdir -p /opt/models/maskwire \
    && if [ "$EXTRAS" = ner ]; then /opt/maskwire/bin/maskwire models pull; fi

FROM python:3.13-slim
COPY --from=build /opt/maskwire /opt/maskwire
COPY --from=build /opt/models/maskwire /opt/models/maskwire
# Open to every user, so that --user can match the owner of a mounted restore folder. What goes inside is private.
RUN useradd --uid 10001 --no-create-home maskwire && install -d -m 1777 /data
ENV PATH=/opt/maskwire/bin:$PATH HF_HOME=/opt/models XDG_STATE_HOME=/data \
    MASKWIRE_HOST=0.0.0.0 MASKWIRE_RESTORE_DIR=/data/restored
# The tables and their key.
VOLUME /data
USER 10001
EXPOSE 8484
HEALTHCHECK --interval=15s --timeout=3s --start-period=10s CMD \
    ["python", "-c", "import os, ssl, urllib.request as web; \
scheme = 'https' if os.environ.get('MASKWIRE_TLS_CERT') else 'http'; \
direct = web.build_opener(web.ProxyHandler({}), web.HTTPSHandler(context=ssl._create_unverified_context())); \
direct.open(scheme + '://127.0.0.1:' + os.environ.get('MASKWIRE_PORT', '8484') + '/healthz')"]
ENTRYPOINT ["maskwire"]
CMD ["serve"]
