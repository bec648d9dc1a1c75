"""What the graph's tests share."""

import json


def tell(aidex, *lines, **options):
    """`graph remember -` with these records."""
    stdin = "\n".join(json.dumps(line, ensure_ascii=False) for line in lines)
    return aidex("graph", "remember", "-", stdin=stdin, **options)


def edge(subject, label, object, **more):
    return {"from": subject, "label": label, "to": object, **more}


def of_type(result, type, field=None):
    records = [record for record in result.records if record.get("type") == type]
    return [record.get(field) for record in records] if field else records


def remember(aidex, entity, fact, *options, **more):
    """The record of the one fact."""
    [record] = of_type(aidex("graph", "remember", entity, fact, *options, **more), "fact")
    return record


def recall(aidex, query, *options, **more):
    return aidex("graph", "recall", query, *options, status=None, **more)


def recalled(aidex, query, *options, **more):
    result = recall(aidex, query, *options, **more)
    assert result.status in (0, 1), result
    return of_type(result, "fact", "text")


def everything(aidex):
    """All that a user can see of the graph."""
    names = of_type(aidex("graph", "map", "--namespace", "*", status=None), "entity", "id")
    found = aidex("graph", "get", *names, "--hidden").records if names else []
    query = " ".join(record["name"] for record in found if record["type"] == "entity") or "nothing"
    hits = recall(aidex, query, "--limit", "500", "--fields", "type,id,ids,text,code").records
    return found, sorted(map(json.dumps, hits))
