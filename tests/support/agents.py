"""A custom agent, made and used over its API."""

from models import jsontext


def answer(person, method, path, body=None, status=200):
    response = person.request(method, f"/v1/agents{path}", body)
    assert response.status_code == status, response.text
    return jsontext.loads(response.data) if response.data else None


class Agent:
    def __init__(self, admin, *tables, fields=None, read_only=True, **settings):
        scope = {"tables": tables, "read_only": read_only} | ({"fields": fields} if fields else {})
        given = {"name": "Helper", "system_prompt": "Be brief.", "status": "active", "data_scope": scope} | settings
        self.admin = admin
        self.id = answer(admin, "POST", "", given, 201)["data"]["id"]

    def change(self, status_code=200, **settings):
        return answer(self.admin, "PATCH", f"/{self.id}", settings, status_code)

    def delete(self):
        answer(self.admin, "DELETE", f"/{self.id}", status=204)

    def get(self, person, path="", status=200):
        return answer(person, "GET", f"/{self.id}{path}", status=status)

    def ask(self, person, message, status=200, **extra):
        """The reply, with the `session_id` by which its gate is answered; or else the error."""
        said = answer(person, "POST", f"/{self.id}/messages", {"message": message, **extra}, status)
        return said["data"] | {"session_id": said["data"]["conversation_id"]} if status == 200 else said["error"]
