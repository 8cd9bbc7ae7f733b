import { describe, expect, test } from "vitest";
import { afterCommands } from "../support/commands.mjs";
import { read, sandboxes } from "../support/reading.mjs";
import { HOSTS } from "../support/sandbox.mjs";

const open = sandboxes();
const FAILS = ["npm test", "1 failed", 1];

describe.each(HOSTS)("on %s", (host) => {
  const after = (...runs) => afterCommands(open().transcript(host), runs);

  test.each([
    ["cd /tmp/base && npm test"],
    ['cd "$COPY" && npm test'],
    ["cd $(mktemp -d) && npm test"],
    ["cd ../base && npm test"],
    ["git stash && npm test && git stash pop"],
    ["git stash -u", "npm test", "git stash pop"],
    ["git checkout main && npm test && git checkout -"],
  ])("a pass on other code, after %j, leaves the project's failure and run", (...lines) => {
    const { failures, checks } = after(FAILS, ...lines.map((line) => [line, "5 passed"]));
    expect([failures, checks["npm test"]]).toEqual([["open"], "failed"]);
  });

  test("a failure on other code is not the project's", () => {
    const { failures, checks, facts } = after(["npm test"], ["cd /tmp/base && npm test", "", 1], ["git stash"], FAILS);
    expect([failures, checks["npm test"]]).toEqual([["minor", "minor"], "passed"]);
    expect(facts("Failed Attempts")[0]).toContain("`npm test # changes set aside` failed");
    expect(facts("Recovery Notes").slice(0, 2)).toEqual(["`npm test` passed", "`cd /tmp/base && npm test` FAILED"]);
  });

  test.each([
    ["a pop", (transcript) => transcript.shell("git stash pop")],
    ["an edit", (transcript) => transcript.edit("/a.ts")],
    ["a request", (transcript) => transcript.endTurn().user("Test it again.")],
  ])("runs count again once %s has followed a stash", (_, act) => {
    const transcript = open()
      .transcript(host)
      .user("Go.")
      .shell(...FAILS)
      .shell("git stash");
    expect(read(act(transcript).shell("npm test")).ledger.failures).toMatchObject([{ rerun: { status: "passed" } }]);
  });

  test.each([
    ["npm test | head -5", "> x@1 test\n> jest"],
    ["go test ./... | head -2", "ok  a\nok  b"],
    ["go test ./... | grep ok", "ok  a"],
    ["npm test | tail -2", "    at run (a.js:1:1)\n}"],
    ["npm test > log 2>&1 || true", ""],
    ["npm test > /dev/null; pytest | tail", "5 passed"],
    ["npm test | head -1", "5 passed"],
    ["npm test &", ""],
    ["true || npm test", ""],
  ])("`%s` printing %j is no clean rerun", (line, output) => {
    expect(after([line.match(/npm test|go test \S+/)[0], "", 1], [line, output]).failures).toEqual(["open"]);
  });

  test.each([
    ["tsc", " 2>&1 | head -20", ""],
    ["go test ./...", " | grep -E '^(ok|FAIL)'", "ok  a"],
    ["dotnet test", " | tail -3", "Passed!  - Failed: 0, Passed: 10"],
    ["cargo build", " 2>&1 | tail -3", "    Finished `dev` profile [unoptimized] target(s) in 2s"],
    ["pytest", " > log; tail log", "5 passed in 0.1s"],
  ])("`%s%s` printing %j is a clean rerun", (check, rest, output) => {
    expect(after([check, "", 1], [check + rest, output]).failures).toEqual(["unseen"]);
  });

  test("a build is mended once every package that did not compile has passed its tests", () => {
    const build = ["go build ./...", "# x/a\na/a.go:9:1: undefined: f\n# x/b\nb/b.go:2:1: undefined: g", 1];
    expect(after(build, ["go test ./a/"]).failures).toEqual(["open"]);
    expect(after(build, ["go test -count=1 ./a/ ./b -run TestF"]).failures).toEqual(["similar"]);
    expect(after(build, ["go test ./a ./b | tail", "ok  x/a\nok  x/b"]).failures).toEqual(["unseen"]);
  });
});

describe("a failure", () => {
  const afterPass = (failed, ...passed) =>
    afterCommands(open().transcript("claude"), [[failed, "", 1], ...passed.map((line) => [line])]);

  test.each([
    // Another package, folder or container.
    ["npm test -w a", "npm test -w b"],
    ["npm test -w a", "npm test"],
    ["npm test", "npm test --workspace=a"],
    ["pnpm --filter api-e2e test", "pnpm --filter api test"],
    ["yarn workspace api test", "yarn workspace web test"],
    ["nx test api", "nx test web"],
    ["turbo run test --filter=api", "turbo run test --filter=web"],
    ["cd web && npm test", "npm test"],
    ["cd /srv/other && pytest", "pytest"],
    ["make -C api test", "make -C web test"],
    ["cargo test -p a", "cargo test -p b"],
    ["cargo test --workspace", "cargo test"],
    ["mvn -pl api test", "mvn -pl web test"],
    ["./gradlew :api:test", "./gradlew :web:test"],
    ["dotnet test A.Tests", "dotnet test B.Tests"],
    ["go test ./a/b", "go test ./a"],
    ["go test ./...", "go test ."],
    ["tsc -p tsconfig.test.json", "tsc"],
    ["docker compose exec api pytest", "docker compose exec web pytest"],
    ["docker compose build api", "docker compose build web"],
    ["docker build -f a.Dockerfile .", "docker build ."],
    // Less work.
    ["mvn package", "mvn package -DskipTests"],
    ["./gradlew build", "./gradlew build -x test"],
    ["pytest", "pytest --collect-only"],
    ["pytest", "pytest --deselect tests/a.py::test_x"],
    ["pytest -k slow", 'pytest -k "not slow"'],
    ["pytest a.py::test_ab", "pytest a.py::test_a"],
    ["mypy --strict a.py b.py", "mypy --strict a.py"],
    ["cargo test", "cargo test --no-run"],
    ["cargo test", "cargo build"],
    ["go test -race ./...", "go test ./..."],
    ["go test ./a -run 'TestX|TestY'", "go test ./a -run TestX"],
    ["docker compose build", "docker compose build web"],
    ["cargo nextest run", "cargo nextest run parser"],
    ["python manage.py test", "python manage.py test shop.tests"],
    ["php artisan test", "php artisan test tests/Unit"],
    ["bash scripts/test.sh", "bash scripts/test.sh a.py"],
    ["just test", "just test parser"],
    ["turbo run test", "turbo run test -- parser"],
    ["make lint test", "make lint"],
    ["make", "make clean"],
    ["rspec spec/a_spec.rb", "rspec spec/a_spec.rb:12"],
    ["phpunit", "phpunit --testsuite Unit"],
    ["dotnet test", "dotnet test --filter Category=Unit"],
    ["pre-commit run -a", "SKIP=mypy pre-commit run -a"],
    ["npm run lint && npm test", "npm test"],
    // Other settings.
    ["GOOS=windows go build ./...", "go build ./..."],
    ["export CI=1 && npm test", "npm test"],
    ["tox -e py38", "tox -e py312"],
    ["cargo +nightly test", "cargo test"],
    ["make test ARCH=arm", "make test"],
    // Another action.
    ["git push origin main", "git push origin mine"],
    ["git push", "git push --dry-run"],
    ["git -C a pull", "git -C b pull"],
    ["kubectl apply -f prod.yaml", "kubectl apply -f dev.yaml"],
    ["kubectl --context=prod apply -f a.yaml", "kubectl --context=dev apply -f a.yaml"],
    ["AWS_PROFILE=prod terraform apply", "AWS_PROFILE=dev terraform apply"],
    ["pip install a", "pip install b"],
    ["docker compose up -d", "docker compose ps"],
    ["cd a && npm install", "cd b && npm install"],
  ])("of `%s` stands after `%s` passes", (failed, passed) => {
    expect(afterPass(failed, passed).failures).toEqual(["open"]);
  });

  test.each([
    ["npm run test", "npm test"],
    ["npm test -- src/a.test.ts", "npm test"],
    ["npm test -w a", "npm test --workspaces"],
    ["pnpm --filter api test", "pnpm -r test"],
    ["npx vitest run src/a.test.ts -t adds", "npx vitest run"],
    ["npx eslint src/a.ts", "npx eslint --fix src"],
    ["pytest tests/a.py -k adds --tb=short", "PYTHONPATH=. uv run pytest -q tests"],
    ["ruff check --fix", "ruff check"],
    ["python manage.py test shop", "python manage.py test"],
    ["ruff check src/a.py", "ruff check ."],
    ["go test -v ./a -run TestXY", "go test -race -count=1 ./a -run 'TestX|TestZ'"],
    ["go build ./...", "go test ./..."],
    ["cargo check", "cargo test"],
    ["cargo test -p a --lib parser -- --nocapture", "cargo test --workspace"],
    ["mvn -pl api test -Dtest=ATest", "./mvnw -q clean verify"],
    ["./gradlew test --tests ATest", "./gradlew build"],
    ["dotnet test --filter Name=A", "dotnet test"],
    ["bundle exec rspec spec/a_spec.rb:12", "bundle exec rspec spec"],
    ["vendor/bin/phpunit --filter testA", "vendor/bin/phpunit"],
    ["make -C api test", "make -j4 -C api lint test"],
    ["git push", "git push -u origin mine"],
    ["git push origin mine", "git push --force-with-lease origin mine"],
    ["git commit -m a", "git commit -m b"],
    ["npm install", "npm install --legacy-peer-deps"],
    ["npm run build && npm test", "npm test"],
  ])("of `%s` is closed by `%s`", (failed, passed) => {
    const { failures, checks } = afterPass(failed, passed);
    expect([failures, checks[failed]]).toEqual([["similar"], undefined]);
  });

  test("of two checks is resolved once both have passed", () => {
    expect(afterPass("npm run lint && npm test", "npm test", "npm run lint").failures).toEqual(["passed"]);
  });
});
