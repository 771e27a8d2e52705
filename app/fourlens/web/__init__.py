"""The Flask service: pages, the REST API and their OpenAPI document."""
