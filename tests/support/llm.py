"""A loopback server that answers as the Messages and Chat Completions APIs are documented to."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class MockProvider(ThreadingHTTPServer):
    """`answer` is the model's text. Set `status`, `body` or `hang` to make it misbehave."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []  # (path, headers, body)
        self.answer, self.status, self.body, self.hang = "{}", 200, None, False
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def reply_to(self, path, model):
        if self.status != 200:
            return {"type": "error", "error": {"type": "rate_limit_error", "message": "Slow down"}}
        if path.endswith("/messages"):
            return {
                "id": "msg_1",
                "type": "message",
                "role": "assistant",
                "model": model,
                "content": [{"type": "text", "text": self.answer}],
                "stop_reason": "end_turn",
                "usage": {"input_tokens": 900, "output_tokens": 100},
            }
        message = {"role": "assistant", "content": self.answer}
        return {
            "id": "chatcmpl-1",
            "object": "chat.completion",
            "created": 1,
            "model": model,
            "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 900, "completion_tokens": 100, "total_tokens": 1000},
        }


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        server.requests.append((self.path, self.headers, request))
        if server.hang:
            server.closing.wait()
            return
        body = server.body or json.dumps(server.reply_to(self.path, request["model"])).encode()
        self.send_response(server.status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        if server.status == 429:
            self.send_header("retry-after", "600")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
