"""The generated messages and stubs of the eigentrack.v1 API."""
