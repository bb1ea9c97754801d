sso-off = Single sign-on is not set up on this server.
sso-unreachable = The login provider cannot be used right now. Log in again in a moment.
sso-stale = This login took too long, or was started in another window or at another address. Log in again.
sso-denied = The login was cancelled, or the provider did not allow it.
sso-invalid = The login provider’s answer could not be accepted. Log in again; the server’s log has the cause.
sso-not-admitted = Your account may not use this server. It needs a verified email address at an allowed domain, or to be in an allowed group.
sso-disabled = Your account on this server is disabled.
