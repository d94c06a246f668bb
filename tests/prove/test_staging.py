"""`qagent prove` on flows that mock a route or check a request."""

from support import click, flow, go, shown, verify

ORDER = """<h1>Order</h1><p id=said></p>
<button onclick="fetch('/api/orders', {method: 'POST'})
  .then(reply => said.textContent = reply.ok ? 'Done' : 'Sorry')">Buy</button>"""


def test_a_mock_is_left_out_and_a_check_of_a_request_catches_what_the_page_does_not_show(project, server):
    server.page("/", ORDER)
    server.page("/api/orders", '{"id": 7}', method="POST", status=201, headers={"Content-Type": "application/json"})
    project.write(
        [
            flow("refused", "mock POST /api/orders with status 500", click("Buy"), shown("Sorry")),
            flow("needless", "mock POST /api/orders with status 200", click("Buy"), shown("Done")),
            flow("sent", go("/"), click("Buy"), verify("POST /api/orders was answered with 201")),
        ]
    )
    assert project.run("compile").exit_code == 0
    strong = project.run("prove", "refused", "sent", "--min", "100")
    assert strong.exit_code == 0
    assert "(5 of 5 mutations caught)" in strong.output
    weak = project.run("prove", "needless", "--min", "100")
    assert weak.exit_code == 1
    assert "mock /api/orders left out" in weak.output
    assert "(1 of 2 mutations caught)" in weak.output
