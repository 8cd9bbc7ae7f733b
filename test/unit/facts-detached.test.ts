import { describe, expect, test } from "vitest";
import { afterCommands } from "../support/commands.mjs";
import { sandboxes } from "../support/reading.mjs";
import { HOSTS } from "../support/sandbox.mjs";

const open = sandboxes();
const SERVER = "npm start > /tmp/api.log 2>&1 &";
const CONTAINER = "docker run --rm -d --name db postgres:17";

describe.each(HOSTS)("on %s", (host) => {
  const left = (...runs) =>
    afterCommands(open().transcript(host), runs)
      .facts("Worker Topology")
      .map((fact) => /^Left in the background, and may still run: `(.*)`$/.exec(fact)?.[1]);

  test.each([
    [`${SERVER}\nsleep 2\ncurl localhost:3000`, SERVER],
    ["cd api && nohup ./serve &", "cd api && nohup ./serve &"],
    [CONTAINER, CONTAINER],
    ["docker compose -f dev.yml up -d db", "docker compose -f dev.yml up -d db"],
  ])("`%s` leaves something running", (line, shown) => {
    expect(left([line])).toEqual([shown]);
  });

  test.each([
    "timeout 5 npm start & sleep 2",
    "npm run a & npm run b & wait",
    "npm start & sleep 2; kill $!",
    "docker run --rm postgres:17 psql --version",
    "docker run --rm postgres:17 psql -d shop",
    "echo 'npm start &'",
  ])("`%s` leaves nothing", (line) => {
    expect(left([line])).toEqual([]);
  });

  test("a container that did not start is not listed", () => {
    expect(left([CONTAINER, "docker: Error response from daemon: Conflict.", 125])).toEqual([]);
    expect(left(["docker compose up -d | tail", "Cannot connect to the Docker daemon"])).toEqual([]);
  });

  test.each([
    ["pkill -f node", "", [CONTAINER]],
    ["lsof -ti :3000 | xargs kill -9", "", [CONTAINER]],
    ["pgrep node | xargs -n 1 kill", "", [CONTAINER]],
    ["docker kill db", "db", [SERVER]],
    ["docker stop 1f3a09c2", "1f3a09c2", [SERVER]],
    ["kill -0 4242", "", [CONTAINER, SERVER]],
    ["docker stop db", "db", [SERVER]],
    ["docker stop cache", "cache", [CONTAINER, SERVER]],
    ["docker rm -f $(docker ps -q)", "", [SERVER]],
    ["docker ps", "ID STATUS NAMES\n1f Up 2 minutes db", [CONTAINER, SERVER]],
    ["docker ps -a", "ID STATUS NAMES\n1f Exited (1) 2 minutes ago db", [SERVER]],
    ["docker ps", "ID STATUS NAMES", [SERVER]],
    ["docker ps --format '{{.Names}}'", "cache", [SERVER]],
    ["docker ps --format '{{.Names}}' --filter name=cache", "cache", [CONTAINER, SERVER]],
    ["docker ps -q", "1f3a09c2", [CONTAINER, SERVER]],
    ["docker ps --filter name=cache", "ID STATUS NAMES", [CONTAINER, SERVER]],
    ["docker ps | grep cache", "", [CONTAINER, SERVER]],
    [SERVER, "", [SERVER, CONTAINER]],
  ])("after `%s` with output %j", (line, output, rest) => {
    expect(left([SERVER], [CONTAINER], [line, output])).toEqual(rest);
  });
});
