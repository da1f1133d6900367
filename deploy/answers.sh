#!/usr/bin/env bash
# Succeeds if this machine answers at PORT/PATH. The images have no curl.
exec python -c 'import sys, urllib.request as http
http.build_opener(http.ProxyHandler({})).open("http://127.0.0.1:" + sys.argv[1], timeout=5)' "$1"
