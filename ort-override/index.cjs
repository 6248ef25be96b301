module.exports = require("firecrest/ort");
