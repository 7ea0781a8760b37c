"""A small chat-completions server on this computer, whose answers a test decides."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ChatServer(ThreadingHTTPServer):
    """`answer` takes the user's text to a string, a (string, finish reason), a status or bytes."""

    def __init__(self, answer=str):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answer, self.questions, self.headers = answer, [], []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.location = ""
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @property
    def options(self):
        return {"llm": "model", "llm_url": self.url}

    @property
    def arguments(self):
        return "--llm", "model", "--llm-url", self.url


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        question = request["messages"][-1]["content"]
        self.server.questions.append(question)
        self.server.headers.append(dict(self.headers))
        status, answer = 200, self.server.answer(question)
        if isinstance(answer, int):
            status, answer = answer, json.dumps({"error": {"message": str(self.headers)}}).encode()
        if not isinstance(answer, bytes):
            content, reason = answer if isinstance(answer, tuple) else (answer, "stop")
            choice = {"message": {"role": "assistant", "content": content}, "finish_reason": reason}
            answer = json.dumps({"choices": [choice]}).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", len(answer))
        self.send_header("Retry-After-Ms", 1)
        self.send_header("Location", self.server.location)
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *_):
        pass
