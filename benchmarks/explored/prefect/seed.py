"""`seed` fills $PREFECT_HOME with a small team's data; `refresh` moves its run times up to now."""

import os
import sqlite3
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

HOME = Path(os.environ["PREFECT_HOME"])
POOLS = [("etl-pool", "process", 8), ("ml-training", "process", 2), ("reporting", "process", 5)]
FLOWS = [
    ("orders-etl", "nightly-orders", "etl-pool", "0 2 * * *", ["etl", "prod"]),
    ("customer-sync", "crm-daily", "etl-pool", "30 5 * * *", ["crm", "prod"]),
    ("churn-model", "weekly-retrain", "ml-training", "0 6 * * 1", ["ml"]),
    ("revenue-report", "finance-monthly", "reporting", "0 8 1 * *", ["finance", "prod"]),
    ("inventory-check", "warehouse-adhoc", "etl-pool", None, ["ops"]),
    ("log-cleanup", "cleanup-staging", "reporting", None, ["ops", "staging"]),
]
VARIABLES = {
    "batch_size": 500,
    "default_region": "eu-west-1",
    "alert_email": "data-team@example.com",
    "feature_flags": {"new_loader": True},
    "retention_days": 90,
    "report_currency": "EUR",
}
STATES = ["COMPLETED"] * 3 + [
    "FAILED",
    "COMPLETED",
    "CANCELLED",
    "COMPLETED",
    "FAILED",
    "COMPLETED",
    "COMPLETED",
    "CRASHED",
]
PARAMETERS = {
    "type": "object",
    "title": "Parameters",
    "properties": {
        "region": {"type": "string", "title": "region", "default": "eu", "position": 0},
        "limit": {"type": "integer", "title": "limit", "default": 100, "position": 1},
    },
}


def fill(client):
    from sqlalchemy.exc import OperationalError

    def post(path, **body):
        try:
            reply = client.post("/api" + path, json=body)
        except OperationalError:
            # The server's own background writes lock SQLite now and then.
            time.sleep(2)
            reply = client.post("/api" + path, json=body)
        if reply.status_code >= 400:
            raise RuntimeError(f"{path}: {reply.text}")
        return reply.json() if reply.content else None

    def run(kind, end, began, seconds, **fields):
        made = post(f"/{kind}/", state={"type": "PENDING"}, **fields)["id"]
        ended = began + timedelta(seconds=seconds)
        for state in ("RUNNING", end):
            message = "ConnectionError: the warehouse did not answer" if state == "FAILED" else None
            post(f"/{kind}/{made}/set_state", state={"type": state, "message": message}, force=True)
        times.append((kind[:-1], made, began, ended))
        return made

    times = []
    now = datetime.now(UTC)
    for name, kind, limit in POOLS:
        post(
            "/work_pools/",
            name=name,
            type=kind,
            concurrency_limit=limit,
            description=f"Workers for {name} jobs",
        )
    post("/work_pools/etl-pool/queues", name="urgent", priority=2, concurrency_limit=3)
    post("/work_pools/etl-pool/queues", name="backfill", priority=3, concurrency_limit=1)
    made = []
    for flow, name, pool, cron, tags in FLOWS:
        flow_id = post("/flows/", name=flow)["id"]
        deployment = post(
            "/deployments/",
            name=name,
            flow_id=flow_id,
            work_pool_name=pool,
            tags=tags,
            version="1.4.0",
            description=f"Runs {flow} for the data team.",
            entrypoint=f"flows/{flow.replace('-', '_')}.py:main",
            parameters={"region": "eu", "limit": 250},
            parameter_openapi_schema=PARAMETERS,
            schedules=[{"schedule": {"cron": cron, "timezone": "UTC"}, "active": True}] if cron else [],
        )
        made.append((flow_id, deployment["id"], tags))
    names = [
        f"{a}-{b}"
        for a in ("amber", "brisk", "calm")
        for b in ("otter", "heron", "lynx", "finch", "gecko", "yak")
    ]
    for i, name in enumerate(names):
        flow_id, deployment_id, tags = made[i % 6]
        end, began = STATES[i % len(STATES)], now - timedelta(minutes=30 + 67 * i)
        run_id = run(
            "flow_runs", end, began, 95 + 7 * i, name=name, flow_id=flow_id, deployment_id=deployment_id, tags=tags,
            parameters={"region": "eu", "limit": 250},
        )  # fmt: skip
        lines = [(20, f"Beginning flow run '{name}'")]
        for j, task in enumerate(("extract", "load")):
            run(
                "task_runs", end if j else "COMPLETED", began + timedelta(seconds=2 + 45 * j), 40,
                name=f"{task}-{i}", flow_run_id=run_id, task_key=task, dynamic_key="0",
            )  # fmt: skip
            lines.append((20, f"Starting {task} of {1200 + 31 * i} rows"))
        lines.append((30, "3 rows had no customer id and were skipped"))
        lines.append((20 if end == "COMPLETED" else 40, f"Finished in state {end.title()}"))
        logs = [
            {
                "name": "prefect.flow_runs",
                "level": level,
                "message": text,
                "flow_run_id": run_id,
                "timestamp": (began + timedelta(seconds=20 * j)).isoformat(),
            }
            for j, (level, text) in enumerate(lines)
        ]
        client.post("/api/logs/", json=logs).raise_for_status()
        if i < 4:
            text = f"# Summary\n\nLoaded **{1200 + 31 * i}** rows."
            post("/artifacts/", key=f"{FLOWS[i][0]}-summary", type="markdown", data=text, flow_run_id=run_id)
    for i, (name, value) in enumerate(VARIABLES.items()):
        post("/variables/", name=name, value=value, tags=[("prod", "etl", "finance")[i % 3]])
    for name, limit in (("warehouse-db", 10), ("crm-api", 4), ("gpu-slots", 2)):
        post("/v2/concurrency_limits/", name=name, limit=limit)
    for tag, limit in (("etl", 6), ("ml", 1)):
        post("/concurrency_limits/", tag=tag, concurrency_limit=limit)
    for slug, name, data in (
        ("secret", "crm-token", {"value": "sample"}),
        ("secret", "warehouse-password", {"value": "sample"}),
        ("local-file-system", "report-archive", {"basepath": "reports"}),
    ):
        kind = client.get(f"/api/block_types/slug/{slug}").json()["id"]
        schema = post("/block_schemas/filter", block_schemas={"block_type_id": {"any_": [kind]}})[0]["id"]
        post("/block_documents/", name=name, data=data, block_type_id=kind, block_schema_id=schema)
    for name, state, action in (
        ("Cancel suspended runs", "Suspended", "cancel-flow-run"),
        ("Suspend retrying runs", "Retrying", "suspend-flow-run"),
        ("Cancel timed-out runs", "TimedOut", "cancel-flow-run"),
    ):
        trigger = {
            "type": "event",
            "posture": "Reactive",
            "threshold": 1,
            "within": 0,
            "expect": [f"prefect.flow-run.{state}"],
            "match": {"prefect.resource.id": "prefect.flow-run.*"},
            "for_each": ["prefect.resource.id"],
        }
        post(
            "/automations/",
            name=name,
            description="Keeps the pools free.",
            trigger=trigger,
            actions=[{"type": action}],
        )
    return times


def seed():
    from fastapi.testclient import TestClient
    from prefect.server.api.server import create_app

    with TestClient(create_app(ephemeral=True)) as client:
        times = fill(client)
    with sqlite3.connect(HOME / "prefect.db") as db:
        for table, run_id, *span in times:
            began, ended = (t.strftime("%Y-%m-%d %H:%M:%S.%f") for t in span)
            total = (datetime.fromtimestamp(0, UTC) + (span[1] - span[0])).strftime("%Y-%m-%d %H:%M:%S.%f")
            db.execute(
                f"update {table} set created=?, expected_start_time=?, start_time=?, end_time=?, state_timestamp=?,"
                " total_run_time=? where id=?",
                (began, began, began, ended, ended, total, run_id),
            )
            for state, at in (("PENDING", began[:-6] + "000000"), ("RUNNING", began)):
                db.execute(
                    f"update {table}_state set timestamp=? where {table}_id=? and type=?", (at, run_id, state)
                )
            db.execute(
                f"update {table}_state set timestamp=? where {table}_id=? and type not in ('PENDING', 'RUNNING')",
                (ended, run_id),
            )
    (HOME / "seeded-at").write_text(str(int(time.time())))


def refresh():
    shift = f"+{int(time.time()) - int((HOME / 'seeded-at').read_text())} seconds"
    runs = ["created", "updated", "expected_start_time", "start_time", "end_time", "state_timestamp"]
    tables = {"flow_run": runs, "task_run": runs, "artifact": ["created", "updated"]}
    tables |= {name: ["timestamp"] for name in ("flow_run_state", "task_run_state", "log")}
    with sqlite3.connect(HOME / "prefect.db") as db:
        for table, columns in tables.items():
            changes = ", ".join(
                f"{c} = datetime(substr({c}, 1, 19), :shift) || substr({c}, 20)" for c in columns
            )
            db.execute(f"update or ignore {table} set {changes}", {"shift": shift})
        db.execute("update block_type set logo_url = null")  # the logos live on other hosts


if __name__ == "__main__":
    {"seed": seed, "refresh": refresh}[sys.argv[1]]()
