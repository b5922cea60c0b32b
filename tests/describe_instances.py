"""Lists instances through Alibaba's own SDK, two a page, and prints their ids or the error code as JSON.

Usage: describe_instances.py HOST:PORT REGION TAG_VALUE KEY_ID SECRET [TOKEN]
"""

import json
import sys

from alibabacloud_ecs20140526.client import Client
from alibabacloud_ecs20140526.models import DescribeInstancesRequest, DescribeInstancesRequestTag
from alibabacloud_tea_openapi.exceptions import ClientException
from alibabacloud_tea_openapi.models import Config


def instance_ids(endpoint: str, region: str, tag_value: str, key_id: str, secret: str, token: str = "") -> list[str]:
    config = Config(endpoint=endpoint, protocol="http", access_key_id=key_id, access_key_secret=secret)
    config.security_token = token or None
    client = Client(config)
    tag = DescribeInstancesRequestTag(key="note", value=tag_value)
    request = DescribeInstancesRequest(region_id=region, max_results=2, tag=[tag])
    ids: list[str] = []
    while True:
        page = client.describe_instances(request).body
        ids += [instance.instance_id for instance in page.instances.instance]
        if not page.next_token:
            return ids
        request.next_token = page.next_token


if __name__ == "__main__":
    try:
        print(json.dumps({"instances": instance_ids(*sys.argv[1:])}))
    except ClientException as refusal:
        print(json.dumps({"error": refusal.code}))
