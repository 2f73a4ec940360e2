"""No query parameter is ignored."""

from tests.service.test_roles import address, expected


def test_every_route_for_programs_refuses_a_parameter_that_it_does_not_have(press, token_of):
    press.headers.update(token_of("admin"))
    routes = [(m, path) for m, path, _ in expected() if path.startswith(("/api/", "/events"))]
    assert len(routes) > 90
    for method, path in routes:
        response = press.request(method, address(path), params={"machnie": "P-07"})
        assert response.status_code == 422, path
        assert "no query parameter 'machnie'" in response.json()["detail"], path


def test_every_described_parameter_is_known_and_only_a_list_may_be_repeated(press):
    asked = 0
    for path, operations in press.get("/openapi.json").json()["paths"].items():
        path = path.format(equipment_type="none", session="none-1", number=1)
        for method, operation in operations.items():
            for parameter in (p for p in operation.get("parameters", ()) if p["in"] == "query"):
                answer = press.request(method, path, params=[(parameter["name"], "1")] * 2).text
                assert "no query parameter" not in answer
                assert ("give it once" in answer) != ("'array'" in str(parameter["schema"])), path
                asked += 1
    assert asked > 100


def test_sessions_are_filtered_by_any_name_that_their_machine_has_had(press):
    press.do("types/press/sessions", machine="H-07", symptom="Ram stalls")
    press.do("types/press/machines/rename", machine="H-07", to="Big press")
    for path in ("types/press/sessions", "types/press/sessions/open"):
        assert press.ask(path)["total"] == 2
        assert [row["session"] for row in press.ask(path, machine="h-07")["items"]] == ["press-2"]
        assert "no machine 'X'" in press.ask(path, 404, machine="X")["detail"]
