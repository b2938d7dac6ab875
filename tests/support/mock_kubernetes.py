"""As much of the Kubernetes API as the pod executor uses, on loopback. A test plays the kubelet."""

import json
import threading
import uuid
from datetime import UTC, datetime
from functools import reduce
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit


class MockKubernetes(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.reset()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def reset(self):
        self.pods, self.events = {}, []
        self.admit = lambda pod: None
        """Returns a status and a message to turn a pod away. With the status 0 the connection is dropped."""
        self.forbidden = set()

    def kubeconfig(self):
        return {
            "current-context": "mock",
            "contexts": [{"name": "mock", "context": {"cluster": "mock"}}],
            "clusters": [{"name": "mock", "cluster": {"server": f"http://127.0.0.1:{self.server_port}"}}],
        }

    def add(self, pod):
        pod["metadata"] |= {"uid": str(uuid.uuid4()), "creationTimestamp": datetime.now(UTC).isoformat()}
        self.pods[pod["metadata"]["name"]] = pod
        pod.setdefault("status", {"phase": "Pending"})
        return pod

    def only_pod(self):
        (pod,) = self.pods.values()
        return pod

    def pod_of(self, run_id):
        (pod,) = (it for it in self.pods.values() if it["metadata"].get("labels", {}).get("run_id") == run_id)
        return pod

    def warn(self, pod, reason, message):
        about = {"kind": "Pod", "name": pod["metadata"]["name"], "uid": pod["metadata"]["uid"]}
        self.events.append({"type": "Warning", "involvedObject": about, "reason": reason, "message": message})

    def answer(self, method, path, query, body):
        kind, _, name = path.split("/", 5)[5].partition("/")
        if (method, kind) in self.forbidden:
            return 403, {"message": f"{kind} is forbidden"}
        if kind == "events":
            wanted = {tuple(term.split("=")) for term in query["fieldSelector"][0].split(",")}
            return 200, {"items": [it for it in self.events if all(_field(it, name) == is_ for name, is_ in wanted)]}
        if method == "GET":
            wanted = {tuple(term.split("=")) for term in query["labelSelector"][0].split(",")}
            pods = [pod for pod in self.pods.values() if wanted <= pod["metadata"].get("labels", {}).items()]
            return 200, {"items": pods}
        if method == "DELETE":
            return (200, pod) if (pod := self.pods.pop(name, None)) else (404, {"message": "not found"})
        if method == "PATCH" and (pod := self.pods.get(name)):
            for kind, marks in body["metadata"].items():
                pod["metadata"][kind] = {
                    key: it for key, it in (pod["metadata"][kind] | marks).items() if it is not None
                }
            return 200, pod
        if method == "PATCH":
            return 404, {"message": "not found"}
        if refusal := self.admit(body):
            return refusal[0], {"message": refusal[1]}
        if (name := body["metadata"]["name"]) in self.pods:
            return 409, {"reason": "AlreadyExists", "message": f'pods "{name}" already exists'}
        return 201, self.add(body)


def _field(thing, path):
    return reduce(dict.get, path.split("."), thing)


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        url, sent = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, answer = self.server.answer(self.command, url.path, parse_qs(url.query), json.loads(sent or "{}"))
        if not status:
            return
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_GET = do_POST = do_DELETE = do_PATCH = respond

    def log_message(self, *_):
        pass


RUNNING = {"running": {}}


def ended(code, reason=None, **more):
    return {"terminated": {"exitCode": code, "reason": reason or ("Error" if code else "Completed"), **more}}


def report(pod, phase, containers=None, init=None, **status):
    """What a kubelet says of a pod on its node. The containers are states by name."""

    def statuses(states):
        same = {"image": "image", "imageID": "", "ready": False, "restartCount": 0}
        return [{"name": name, "state": state, **same} for name, state in (states or {}).items()]

    pod["spec"]["nodeName"] = "node1"
    pod["status"] = {"phase": phase, "containerStatuses": statuses(containers), "initContainerStatuses": statuses(init)}
    pod["status"] |= status
