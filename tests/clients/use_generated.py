"""Calls the server through the client that tests/e2e/clients.test.js has generated, and prints what it got."""

import json
import os

from snowlink_client import AuthenticatedClient
from snowlink_client.api.links import create_link, get_link, list_links
from snowlink_client.api.statistics import follow_clicks
from snowlink_client.models import Metadata, NewLink

client = AuthenticatedClient(base_url=os.environ["SNOWLINK_URL"], token=os.environ["SNOWLINK_KEY"])

metadata = Metadata.from_dict({"customer": 77})
body = NewLink(url="https://example.com/", slug="team/hr", external_id="order-1", metadata=metadata, expires_in=600)
made, again = (create_link.sync(client=client, body=body, idempotency_key="first") for _ in range(2))
links = list_links.sync(client=client, external_id="order-1").links
error = create_link.sync(client=client, body=NewLink(url=body.url, external_id="order-1"))

client.get_httpx_client().get("/team/hr", follow_redirects=False)
while not (clicks := follow_clicks.sync(client=client).clicks):
    pass

result = {
    "code": get_link.sync("team/hr", client=client).code,
    "repeated": made.id == again.id,
    "listed": [link.metadata.to_dict() for link in links],
    "error": [error.code, error.field, error.link.code],
    "clicks": [click.external_id for click in clicks],
}
print(json.dumps(result))
