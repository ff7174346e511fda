"""Short ways to write an app document, and to read a refusal."""


def schema(name, *attributes, **extra):
    """An attribute given as text is a string field of that name."""
    return {"name": name, "attributes": [{"name": a} if isinstance(a, str) else a for a in attributes], **extra}


def typed(name, type_, **extra):
    return {"name": name, "type": type_, **extra}


def policy(role, *rules, **extra):
    return {"role": role, "rules": list(rules), **extra}


def app(*parts):
    return {"schemas": [p for p in parts if "role" not in p], "policies": [p for p in parts if "role" in p]}


def refusal(person, tool, /, **arguments):
    result = person.invoke(tool, **arguments)
    assert (result["success"], result["items"]) == (False, [])
    return result["error"]


def item(person, tool, /, **arguments):
    result = person.invoke(tool, **arguments)
    assert result["success"], result["error"]
    [only] = result["items"]
    return only


def column(person, entity, path, **arguments):
    result = person.invoke(f"search_{entity}", select=[path], **arguments)
    assert result["success"], result["error"]
    return [each[path] for each in result["items"]]


def tool_names(person):
    return [tool["name"] for tool in person.request("GET", "/ai/v1/tools").json["tools"]]
