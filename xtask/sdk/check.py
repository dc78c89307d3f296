"""Checks recorded requests with their makers' own SDKs, and X's signatures with oauthlib."""

import json
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import anthropic
from anthropic.types.message_create_params import MessageCreateParamsNonStreaming
from oauthlib.oauth1.rfc5849 import signature
from ollama._types import ChatRequest
from openai.lib._pydantic import _ensure_strict_json_schema
from openai.types.chat.completion_create_params import (
    CompletionCreateParamsNonStreaming,
)
from pydantic import TypeAdapter
from xdk.schemas import CreatePostsRequest  # type: ignore[import-untyped]

ANTHROPIC = TypeAdapter(MessageCreateParamsNonStreaming)
OPENAI = TypeAdapter(CompletionCreateParamsNonStreaming)
# Those of the mock of X in xpost's tests.
CONSUMER_SECRET, TOKEN_SECRET = "consumer-secret", "token-secret"


@dataclass
class Request:
    method: Literal["GET", "POST", "DELETE"]
    url: str
    query: str
    authorization: str | None
    body: Any


def exhaust(value: object) -> None:
    """Pydantic checks an iterable's items only as they are read."""
    if isinstance(value, dict | list | Iterator):
        for item in value.values() if isinstance(value, dict) else value:
            exhaust(item)


def without_implied_types(schema: Any) -> Any:
    """Anthropic's converter may add or drop a `type` that an `enum` already implies."""
    if isinstance(schema, list):
        return [without_implied_types(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    implied = {"type"} if "enum" in schema else set()
    return {k: without_implied_types(v) for k, v in schema.items() if k not in implied}


def check_schema(schema: dict[str, Any]) -> None:
    """A schema is sent to every provider alike, so each maker's converter must leave it as it is."""
    copy = deepcopy(schema)
    if _ensure_strict_json_schema(copy, path=(), root=copy) != schema:
        raise ValueError(f"OpenAI's converter changes {schema}")
    converted = anthropic.transform_schema(deepcopy(schema))
    if without_implied_types(converted) != without_implied_types(schema):
        raise ValueError(f"Anthropic's converter changes {schema} to {converted}")


def check_anthropic(request: Request) -> None:
    exhaust(ANTHROPIC.validate_python(request.body, extra="forbid"))


def check_openai(request: Request) -> None:
    exhaust(OPENAI.validate_python(request.body, extra="forbid"))
    if format := request.body.get("response_format"):
        check_schema(format["json_schema"]["schema"])


def check_ollama(request: Request) -> None:
    # The server takes these two, and its Python client has no word for them.
    body = {k: v for k, v in request.body.items() if k not in ("truncate", "shift")}
    ChatRequest.model_validate(body, extra="forbid")


def check_signature(request: Request) -> None:
    headers = {"Authorization": request.authorization or ""}
    pairs = signature.collect_parameters(
        request.query, headers=headers, exclude_oauth_signature=False
    )
    # It takes pairs, whatever its stubs say.
    unsigned: Any = [pair for pair in pairs if pair[0] != "oauth_signature"]
    signed = signature.normalize_parameters(unsigned)
    address = signature.base_string_uri(request.url)
    base = signature.signature_base_string(request.method, address, signed)
    expected = signature.sign_hmac_sha1(base, CONSUMER_SECRET, TOKEN_SECRET)
    if dict(pairs)["oauth_signature"] != expected:
        raise ValueError(f"the signature should be {expected}")


def check_post(request: Request) -> None:
    """X's SDK is generated from its OpenAPI file."""
    CreatePostsRequest.model_validate(request.body, strict=True, extra="forbid")
    check_signature(request)


def checker(request: Request) -> Callable[[Request], None] | None:
    if 'oauth_consumer_key="consumer-key"' in (request.authorization or ""):
        return check_post if request.url.endswith("/2/tweets") else check_signature
    endings = {
        "/v1/messages": check_anthropic,
        "/chat/completions": check_openai,
        "/api/chat": check_ollama,
    }
    return next((check for end, check in endings.items() if request.url.endswith(end)), None)


def fault(check: Callable[[Request], None], request: Request) -> str | None:
    try:
        check(request)
    except (ValueError, AssertionError) as error:
        return str(error)
    return None


def main(folder: Path) -> int:
    counts: Counter[str] = Counter()
    faults: set[str] = set()
    for path in sorted(folder.iterdir()):
        request = Request(**json.loads(path.read_text()))
        if (check := checker(request)) is None:
            continue
        counts[check.__name__] += 1
        if found := fault(check, request):
            faults.add(f"{check.__name__}: {found}")
        spoilt = replace(request, query="a=b", body={**(request.body or {}), "unknown": 1})
        if fault(check, spoilt) is None:
            faults.add(f"{check.__name__} passes a request that was spoilt on purpose")
    if len(counts) < 5:
        faults.add("no request of some kind was recorded")
    print(dict(counts), *sorted(faults), sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
