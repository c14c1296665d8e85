"""A loopback server that speaks each provider's protocol to its real SDK, and keeps its rules."""

import json
import re
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import provider_rules
from vic_graph import prompts

PLAN = "1. Find the objects.\n2. Compare them.\n3. Answer in one word."
FINDINGS = "1. There are two.\n2. The left one is larger."


@dataclass
class Reply:
    text: str = ""
    finish: str | None = "stop"  # "length", "safety", any other, or None for a broken stream
    refusal: str | None = None
    status: int = 200
    hang: bool = False
    blocked_prompt: bool = False
    logprobs: float | list | None = None
    """One for every word, one for each, or (token, logprob) pairs. Sent only when asked for."""
    error: dict | str | None = None
    """With a `status`: the error's message, or fields to add to it."""
    headers: dict = field(default_factory=dict)
    cache_writes: int = 0

    @property
    def tokens(self):
        if isinstance(self.logprobs, list) and not isinstance(self.logprobs[0], int | float):
            return self.logprobs
        words = re.findall(r"\S+\s*|\s+", self.text)
        each = self.logprobs if isinstance(self.logprobs, list) else [self.logprobs] * len(words)
        return list(zip(words, each, strict=True))


@dataclass
class Request:
    path: str
    body: dict
    received: float = field(default_factory=time.perf_counter)
    tokens: int = 100
    is_for_ollama: bool = False

    @property
    def model(self):
        return self.body.get("model") or re.search(r"models/([^:]+)", self.path)[1]

    @property
    def wants_logprobs(self):
        return bool(self.body.get("logprobs"))

    @property
    def schema(self):
        """The JSON Schema that was sent for structured output, if any."""
        return (
            self.body.get("response_format", {}).get("json_schema", {}).get("schema")
            or self.body.get("format")
            or self.body.get("output_config", {}).get("format", {}).get("schema")
            or self.body.get("text", {}).get("format", {}).get("schema")
            or self.body.get("generationConfig", {}).get("responseJsonSchema")
        )

    @property
    def parts(self):
        """("text" or "image", value) for each part, in the order that it was sent."""
        found = []
        system = [self.body["systemInstruction"]] if "systemInstruction" in self.body else []
        for message in (
            self.body.get("messages") or self.body.get("input") or system + self.body["contents"]
        ):
            found += [("image", data) for data in message.get("images", ())]
            content = message.get("parts") or message.get("content", "")
            for part in [{"text": content}] if isinstance(content, str) else content:
                if "text" in part:
                    found.append(("text", part["text"]))
                elif "source" in part:
                    found.append(("image", part["source"]["data"]))
                elif "image_url" in part:
                    url = part["image_url"]
                    url = url if isinstance(url, str) else url["url"]
                    found.append(("image", url.partition(",")[2]))
                else:
                    found.append(("image", part["inlineData"]["data"]))
        return found

    @property
    def text(self):
        return "\n".join(value for kind, value in self.parts if kind == "text")

    @property
    def images(self):
        return [value for kind, value in self.parts if kind == "image"]


def usual_reply(request):
    if not request.images:
        return "vic" if prompts.ROUTE in request.text else PLAN
    return FINDINGS if prompts.EXTRACT in request.text else "Yes."


class Provider:
    """Set `respond` to a function from a `Request` to text or a `Reply`; read `requests`."""

    def __init__(self, respond=usual_reply, delay=0.0):
        self.respond, self.delay, self.requests = respond, delay, []
        self.ollama_context = None
        """In tokens. If it is set, the server behaves as Ollama does on /v1 too."""
        self.keep_alive = False
        """Older ChatOpenAIs share one pool, whose connections would outlive a test's event loop."""
        self.closing = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.provider = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.env = {"OPENAI_API_KEY": "sk-loopback-secret", "OPENAI_BASE_URL": f"{self.url}/v1"}
        self.gemini_env = {"GOOGLE_API_KEY": "loopback-secret", "GOOGLE_GEMINI_BASE_URL": self.url}
        self.claude_env = {"ANTHROPIC_API_KEY": "loopback-secret", "ANTHROPIC_BASE_URL": self.url}
        self.all_env = self.env | self.gemini_env | self.claude_env | {"OLLAMA_HOST": self.url}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        """Clients that time out or are killed hang up mid-reply."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_POST(self):
        provider = self.server.provider
        request = Request(
            self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        )
        provider.requests.append(request)
        refusal = provider_rules.apply(request, provider.ollama_context)
        reply = Reply(status=400, error=refusal) if refusal else provider.respond(request)
        reply = Reply(reply) if isinstance(reply, str) else reply
        provider.closing.wait(60 if reply.hang else provider.delay)
        if reply.status != 200:
            error = {"code": reply.status, "message": f"Error {reply.status} from loopback"}
            error |= {"message": reply.error} if isinstance(reply.error, str) else reply.error or {}
            error = error["message"] if self.path == "/api/chat" else error
            return self._send(reply.status, json.dumps({"error": error}), headers=reply.headers)
        if self.path == "/api/chat":
            return self._send(200, json.dumps(_ollama(request, reply)), "application/x-ndjson")
        if self.path.endswith("/responses"):
            return self._send(200, *_responses(request, reply))
        if self.path.startswith("/v1/messages"):
            return self._send(200, *_claude(request, reply))
        gemini = "messages" not in request.body
        shape = _gemini if gemini else _openai
        if not (request.body.get("stream") or "streamGenerateContent" in self.path):
            return self._send(200, json.dumps(shape(request, reply, reply.tokens, True, "message")))
        events = [shape(request, reply, [token], False, "delta") for token in reply.tokens]
        if reply.finish:
            events.append(shape(request, reply, [], True, "delta"))
        lines = [*map(json.dumps, events), *(["[DONE]"] if reply.finish and not gemini else [])]
        return self._send(200, "".join(f"data: {line}\n\n" for line in lines), "text/event-stream")

    def _send(self, status, text, content_type="application/json", headers=None):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(text.encode())))
        if not self.server.provider.keep_alive:
            self.send_header("Connection", "close")
        for name, value in (headers or {"Retry-After-Ms": "1"}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())


def _openai(request, reply, tokens, last, key):
    text = "".join(token for token, _ in tokens)
    finish = {"safety": "content_filter"}.get(reply.finish, reply.finish) if last else None
    message = {"role": "assistant", "content": text, "refusal": reply.refusal if last else None}
    body = {
        "id": f"chatcmpl-{request.received}",
        "object": "chat.completion" if key == "message" else "chat.completion.chunk",
        "created": 0,
        "model": request.body["model"],
        "choices": [{"index": 0, key: message, "finish_reason": finish}],
    }
    if request.is_for_ollama:
        body["system_fingerprint"] = "fp_ollama"
    if tokens and request.wants_logprobs and reply.logprobs is not None:
        content = [{"token": t, "logprob": p, "bytes": None, "top_logprobs": []} for t, p in tokens]
        body["choices"][0]["logprobs"] = {"content": content}
    if last and (key == "message" or request.body.get("stream_options", {}).get("include_usage")):
        body["usage"] = {
            "prompt_tokens": request.tokens,
            "completion_tokens": 7,
            "total_tokens": request.tokens + 7,
            "prompt_tokens_details": {
                "cached_tokens": 64,
                "cache_write_tokens": reply.cache_writes,
            },
        }
    return body


def _responses(request, reply):
    """OpenAI's Responses API: the body and its content type."""
    reason = {"length": "max_output_tokens", "safety": "content_filter"}.get(reply.finish)
    part = {"type": "output_text", "text": reply.text, "annotations": []}
    part = {"type": "refusal", "refusal": reply.refusal} if reply.refusal else part
    item = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed"}
    body = {
        "id": f"resp_{request.received}",
        "object": "response",
        "created_at": 0,
        "model": request.model,
        "status": "incomplete"
        if reason
        else "completed"
        if reply.finish == "stop"
        else reply.finish,
        "incomplete_details": reason and {"reason": reason},
        "output": [item | {"content": [part]}],
        "parallel_tool_calls": False,
        "tool_choice": "auto",
        "tools": [],
        "text": request.body.get("text", {"format": {"type": "text"}}),
        "usage": {"input_tokens": 100, "output_tokens": 7, "total_tokens": 107},
    }
    if not request.body.get("stream"):
        return json.dumps(body), "application/json"
    delta = {"type": "response.output_text.delta", "output_index": 0, "content_index": 0}
    events = [delta | {"item_id": "msg_1", "delta": token} for token, _ in reply.tokens]
    if reply.finish:
        events.append({"type": f"response.{body['status']}", "response": body})
    return "".join(f"data: {json.dumps(event)}\n\n" for event in events), "text/event-stream"


def _claude(request, reply):
    """Anthropic's Messages API: the body and its content type."""
    ending = {"stop": "end_turn", "length": "max_tokens", "safety": "refusal"}[reply.finish]
    usage = {"input_tokens": 100, "output_tokens": 7}
    usage["cache_creation_input_tokens"] = reply.cache_writes
    usage["cache_creation"] = {"ephemeral_5m_input_tokens": reply.cache_writes}
    body = {"id": f"msg_{request.received}", "type": "message", "role": "assistant"}
    body |= {"model": request.model, "content": [], "usage": usage}
    if not request.body.get("stream"):
        body |= {"content": [{"type": "text", "text": reply.text}], "stop_reason": ending}
        return json.dumps(body), "application/json"
    deltas = [{"type": "text_delta", "text": token} for token, _ in reply.tokens]
    events = [
        {"type": "message_start", "message": body},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        *({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": ending}, "usage": usage},
        {"type": "message_stop"},
    ]
    lines = (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return "".join(lines), "text/event-stream"


def _ollama(request, reply):
    message = {"role": "assistant", "content": reply.text}
    body = {"model": request.model, "message": message, "done": True, "done_reason": reply.finish}
    if request.wants_logprobs and reply.logprobs is not None:
        body["logprobs"] = [{"token": token, "logprob": p} for token, p in reply.tokens]
    return body | {"prompt_eval_count": request.tokens, "eval_count": 7}


def _gemini(request, reply, tokens, last, key):
    text = "".join(token for token, _ in tokens)
    if reply.blocked_prompt:
        return {"promptFeedback": {"blockReason": "SAFETY"}}
    candidate = {"content": {"role": "model", "parts": [{"text": text}]}}
    if not last:
        return {"candidates": [candidate]}
    finish = {"stop": "STOP", "length": "MAX_TOKENS", "safety": "SAFETY"}.get(
        reply.finish, reply.finish
    )
    candidate["finishReason"] = "PROHIBITED_CONTENT" if reply.refusal else finish
    usage = {
        "promptTokenCount": 100,
        "candidatesTokenCount": 7,
        "totalTokenCount": 107,
        "cachedContentTokenCount": 64,
    }
    return {"candidates": [candidate], "usageMetadata": usage}
