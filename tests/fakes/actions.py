"""actions.py WORKFLOW EVENT PAYLOAD.json ORIGIN REF: a stand-in for GitHub's runner.

It runs the workflow's own shell steps and local actions, and imitates the few outside actions that they
use. Artifacts, caches, workspaces and the summary are kept in the current folder. LOSE names a job, such
as "shard 2", that never starts. VARIABLES has the repository's, as JSON.
"""

import fnmatch
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

workflow, event, payload, origin, ref = sys.argv[1:]
HERE = Path.cwd()


def evaluate(expression, context):
    def word(match):
        text = match.group()
        if text[0] == "'":
            return repr(text[1:-1])
        known = {"&&": " and ", "||": " or ", "!": " not ", "always()": "True", "cancelled()": "False"}
        if text in known:
            return known[text]
        value = context
        for key in text.split("."):
            value = value.get(key, "") if isinstance(value, dict) else ""
        return repr(value)

    return eval(re.sub(r"'[^']*'|&&|\|\||!(?!=)|[a-z][\w.-]*(\(\))?", word, expression).strip())


def expand(text, context):
    show = lambda value: json.dumps(value) if isinstance(value, bool) else str(value)
    return re.sub(r"\$\{\{(.*?)\}\}", lambda match: show(evaluate(match[1], context)), show(text))


def is_due(item, context, failed):
    condition = str(item.get("if", "")).removeprefix("${{").removesuffix("}}")
    if failed and not re.search(r"always\(|cancelled\(", condition):
        return False
    return not condition or evaluate(condition, context)


def copy(source, target):
    target.mkdir(parents=True, exist_ok=True)
    subprocess.run(["cp", "-a", f"{source}/." if source.is_dir() else source, target], check=True)


def imitate(action, given, space):
    if action == "actions/checkout":
        depth = [] if given.get("fetch-depth") == "0" else ["--depth", "1"]
        subprocess.run(["git", "clone", "-q", *depth, "--branch", ref, f"file://{origin}", space], check=True)
    elif action in ("actions/upload-artifact", "actions/upload-pages-artifact"):
        target = HERE / "artifacts" / given.get("name", "pages")
        shutil.rmtree(target, ignore_errors=True)
        copy(space / given["path"], target)
        for hidden in target.glob(".*"):
            hidden.unlink()
    elif action == "actions/download-artifact":
        found = fnmatch.filter(os.listdir(HERE / "artifacts"), given.get("name") or given["pattern"])
        for name in found:
            copy(HERE / "artifacts" / name, space / given["path"] / (name if len(found) > 1 else ""))
    elif action == "actions/cache/save":
        copy(space / given["path"], HERE / "caches" / given["key"])
    elif action == "actions/cache/restore" and (HERE / "caches" / given["key"]).exists():
        copy(HERE / "caches" / given["key"], space / given["path"])
        return {"cache-hit": "true"}
    elif action not in ("actions/cache/restore", "actions/deploy-pages"):
        sys.exit(f"nothing stands in for {action}")
    return {}


def run_shell(step, context, job, more):
    files = {name: job["temp"] / name for name in ("GITHUB_ENV", "GITHUB_PATH", "GITHUB_OUTPUT")}
    for file in files.values():
        file.write_text("")
    own = {name: expand(value, context) for name, value in step.get("env", {}).items()}
    shell = ["bash", "-eo", "pipefail"] if step.get("shell") == "bash" else ["bash", "-e"]
    code = subprocess.run(
        [*shell, "-c", expand(step["run"], context)], cwd=job["space"], env={**job["env"], **files, **more, **own}
    ).returncode
    pairs = lambda name: dict(line.split("=", 1) for line in files[name].read_text().splitlines())
    job["env"].update(pairs("GITHUB_ENV"))
    job["env"]["PATH"] = ":".join([*files["GITHUB_PATH"].read_text().splitlines(), job["env"]["PATH"]])
    return code != 0, pairs("GITHUB_OUTPUT")


def run_steps(steps, context, job, more):
    failed = False
    context = {**context, "steps": {}}
    for step in steps:
        if not is_due(step, context, failed):
            continue
        given = {name: expand(value, context) for name, value in step.get("with", {}).items()}
        if "run" in step:
            broke, outputs = run_shell(step, context, job, more)
        elif step["uses"].startswith("./"):
            folder = job["space"] / step["uses"]
            action = yaml.safe_load((folder / "action.yml").read_text())
            assert given.keys() <= action["inputs"].keys(), given
            inputs = {name: expand(each["default"], context) for name, each in action["inputs"].items()} | given
            broke = run_steps(action["runs"]["steps"], {**context, "inputs": inputs}, job, {"GITHUB_ACTION_PATH": folder})
            outputs = {}
        else:
            broke, outputs = False, imitate(step["uses"].split("@")[0], given, job["space"])
        context["steps"][step.get("id")] = {"outputs": outputs}
        failed |= broke and not step.get("continue-on-error")
    return failed


def run_job(definition, context):
    space, temp = HERE / "workspace", HERE / "temp"
    for folder in (space, temp):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
    variables = {name: str(value) for name, value in (context["env"] | definition.get("env", {})).items()}
    variables |= {
        "GITHUB_WORKSPACE": space, "RUNNER_TEMP": temp, "GITHUB_STEP_SUMMARY": HERE / "summary",
        "GITHUB_EVENT_NAME": event, "GITHUB_EVENT_PATH": HERE / payload, "GITHUB_RUN_ID": "1",
        "GITHUB_REF": f"refs/heads/{ref}", "GITHUB_REF_NAME": ref, "GITHUB_BASE_REF": "main" * (event == "pull_request"),
    }
    job = {"space": space, "temp": temp, "env": os.environ | variables}
    return run_steps(definition["steps"], {**context, "runner": {"temp": str(temp)}}, job, {})


document = yaml.safe_load(Path(workflow).read_text())
assert event in document[True], f"it does not run on {event}"  # YAML reads `on` as true
github = {"event_name": event, "event": json.loads(Path(payload).read_text()), "repository": "team/demo", "token": "secret", "run_attempt": 1}
results = {}
for name, definition in document["jobs"].items():
    context = {"github": github, "env": document.get("env", {}), "needs": results, "vars": json.loads(os.environ.get("VARIABLES", "{}"))}
    needed = results.get(definition.get("needs"), {"result": "success"})
    if not is_due(definition, context, needed["result"] != "success"):
        results[name] = {"result": "skipped"}
        continue
    axis, values = next(iter(definition.get("strategy", {}).get("matrix", {"": [""]}).items()))
    failures = [run_job(definition, {**context, "matrix": {axis: value}}) for value in values if f"{name} {value}" != os.environ.get("LOSE")]
    results[name] = {"result": "failure" if any(failures) else "success"}
print("jobs:", ", ".join(f"{name} {each['result']}" for name, each in results.items()))
sys.exit(any(each["result"] == "failure" for each in results.values()))
