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
    expect(facts("Recovery Notes")).toEqual(["`npm test` passed", "Ran `git stash`"]);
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
  ])("`%s` printing %j is a rerun with its outcome not shown", (line, output) => {
    expect(after([line.match(/npm test|go test \S+/)[0], "", 1], [line, output]).failures).toEqual(["untold"]);
  });

  test("a rerun with its outcome not shown says so, and gives way to one that shows it", () => {
    const untold = ["npm test | grep suite", "suite a"];
    expect(after(FAILS, untold).facts("Failed Attempts")[0]).toMatch(
      /; it or a similar command ran later, exit status not shown \[L/,
    );
    expect(after(FAILS, untold, ["npm test"], untold).failures).toEqual(["passed"]);
    expect(after(FAILS, untold, FAILS).failures).toEqual(["open"]);
  });

  test.each([
    ["npm test", "true || npm test", ""],
    ["npm test", "npm test | grep -A3 adds", "adds: expected 2"],
    ["git push", "git push | tail -1", "error: failed to push some refs"],
  ])("the failure of `%s` stays open after `%s` printing %j", (failed, line, output) => {
    expect(after([failed, "", 1], [line, output]).failures).toEqual(["open"]);
  });

  test.each([
    ["git commit -m 'Log errors'", "[main 1a2b3c4] Log errors"],
    ["git push", "   1a2b3c4..5d6e7f8  main -> main"],
  ])("`%s` behind a pipe is a clean rerun by its receipt", (action, output) => {
    expect(after([action, "", 1], [`${action} | tail -3`, output]).failures).toEqual(["unseen"]);
  });

  test("hidden checks that failed together are settled one by one", () => {
    const both = ["go test ./... | tail && golangci-lint run | tail", "FAIL x/a\n1 issues:"];
    const [tests, lint] = [
      ["go test ./... | tail", "ok  x/a"],
      ["golangci-lint run | tail", "0 issues."],
    ];
    expect(after(both, lint).failures).toEqual(["open"]);
    expect(after(both, lint, tests).failures).toEqual(["unseen"]);
    expect(after(both, ["go test ./..."], lint).failures).toEqual(["unseen"]);
  });

  test.each([
    ["cd web && npm test 2>&1 | tail -20 && echo done", "1 failed", 0, "cd web && npm test"],
    ["go test ./... | tail && golangci-lint run | tail", "ok  x/a\n2 issues:", 0, "golangci-lint run"],
    ["go vet 2>&1 | tail; echo '= tests ='; go test 2>&1 | tail", "= tests =\nFAIL x/a", 0, "go test"],
    ["tsc && echo 'types fine' && eslint .", "types fine", 1, "eslint ."],
    ["mkdir out && make", "mkdir: out: File exists", 1, "mkdir out && make"],
    [`echo ${"word ".repeat(40)}> /tmp/a; deploy /tmp/a`, "", 1, "deploy /tmp/a"],
  ])("the failure of `%s` names only what may have failed", (line, output, exit, what) => {
    expect(after([line, output, exit]).ledger.failures).toMatchObject([{ what }]);
  });

  test.each([
    ["mise run test", "--- FAIL: TestParse (0s)", "go test ./a -run TestParse", "ok  x/a", "named"],
    ["pytest", "FAILED t/a.py::test_x", "pytest t/a.py", "1 passed", "named"],
    ["pytest", "FAILED t/a.py::test_x\nFAILED t/b.py::test_y", "pytest t/a.py", "1 passed", "open"],
    ["pytest", "FAILED t/a.py::test_x", "pytest t/a.py -k other", "1 passed", "open"],
    ["go test -race ./...", "--- FAIL: TestParse (0s)", "go test ./a -run TestParse", "ok  x/a", "open"],
    ["go test ./...", "--- FAIL: TestParse (0s)", "go test ./b -run TestParse", "ok  x/b [no tests to run]", "open"],
  ])("after `%s` printed %j, `%s` printing %j leaves it %s", (suite, names, part, output, status) => {
    expect(after([suite, names, 1], [part, output]).failures).toEqual([status]);
  });

  test("a failed check is not shown as FAILED once a wider one has looked clean", () => {
    const { checks } = after(["pytest a.py", "1 failed", 1], ["pytest | tail", "5 passed"]);
    expect(checks).toEqual({ pytest: "clean" });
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
    ["cd ../other && mise run test", "mise run test"],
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
    ["git push", "git push origin HEAD"],
    ["npm run format && npm run lint", "npm run lint"],
    ["git rebase main", "git rebase --continue"],
    ["mise run test", "cd cmd/app && mise run test"],
    ["cd src/util && npm run lint", "npm run lint"],
    ["go test -c ./a", "go test ./a -run TestX"],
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
