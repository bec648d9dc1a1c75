// The least that an Express 4 hub does for POST /log: parse the body, keep the entry in a ring, reply.
const express = require("express");

const ring = new Array(10000);
let id = 0;

const app = express();
app.use(express.json({ limit: "64kb" }));
app.post("/log", (request, response) => {
  ring[++id % ring.length] = request.body;
  response.status(201).json({ id });
});
const server = app.listen(0, "127.0.0.1", () => console.log(server.address().port));
