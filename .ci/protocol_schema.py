"""Prints the Studio's protocol as a JSON schema, from which `check-javascript` makes the script's types."""

import json

import msgspec

from workbench.app.studio import routes
from workbench.app.studio.actions import ActionReply
from workbench.app.studio.protocol import PageRequest, View
from workbench.storage.differences import Fields

REQUESTS = (routes.ViewRequest, routes.ActionRequest, routes.DownloadRequest, PageRequest)
REPLIES = (View, ActionReply, routes.Refusal, Fields)

_, requests = msgspec.json.schema_components(REQUESTS, ref_template="#/$defs/{name}")
_, replies = msgspec.json.schema_components(REPLIES, ref_template="#/$defs/{name}")
for reply in replies.values():
    reply["required"] = list(reply.get("properties", ()))  # a field with a default is always sent too
types = replies | requests
print(json.dumps({"title": "Message", "anyOf": [{"$ref": f"#/$defs/{name}"} for name in types], "$defs": types}))
