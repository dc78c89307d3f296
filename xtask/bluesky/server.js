// Bluesky's own data server and identity directory, on loopback, with nobody to federate with.
// The arguments are a port and an empty folder.

import { randomBytes } from "node:crypto";
import { once } from "node:events";

import { PDS, envToCfg, envToSecrets } from "@atproto/pds";
import plc from "@did-plc/server";

const LOOPBACK = "127.0.0.1";
const [port, folder] = process.argv.slice(2);

/** @returns {string} */
const secret = () => randomBytes(32).toString("hex");

// The `start` of either server would listen on every interface.
const directory = plc.PlcServer.create({ db: plc.Database.mock() }).app.listen(0, LOOPBACK);
await once(directory, "listening");

/** @type {import("@atproto/pds").ServerEnvironment} */
const settings = {
  hostname: "localhost",
  port: Number(port),
  devMode: true,
  dataDirectory: folder,
  blobstoreDiskLocation: `${folder}/blobs`,
  didPlcUrl: `http://${LOOPBACK}:${directory.address().port}`,
  serviceHandleDomains: [".test"],
  inviteRequired: false,
  crawlers: [],
  jwtSecret: secret(),
  adminPassword: secret(),
  plcRotationKeyK256PrivateKeyHex: secret(),
};
const server = await PDS.create(envToCfg(settings), envToSecrets(settings));
await server.ctx.sequencer.start();
server.app.listen(Number(port), LOOPBACK);
