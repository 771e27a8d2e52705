const api = document.getElementById("api");
window.SwaggerUIBundle({ url: api.dataset.url, domNode: api, validatorUrl: null });
