"""Superset's settings in the compose stack. Superset reads SUPERSET_SECRET_KEY by itself."""

import os

SQLALCHEMY_DATABASE_URI = f"{os.environ['SUPERSET_DB_SERVER']}/superset"

# Superset's pages hold a telemetry pixel that no setting removes. This policy stops the browser from fetching it.
TALISMAN_CONFIG = {
    "content_security_policy": {
        "default-src": ["'self'"],
        "base-uri": ["'self'"],
        "img-src": ["'self'", "blob:", "data:"],
        "object-src": ["'none'"],
        "script-src": ["'self'", "'strict-dynamic'"],
        "style-src": ["'self'", "'unsafe-inline'"],
        "worker-src": ["'self'", "blob:"],
    },
    "content_security_policy_nonce_in": ["script-src"],
    "force_https": False,
    "session_cookie_secure": False,
}
