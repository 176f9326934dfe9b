# reconcile gets a name, and is never told what changed.
def reconcile(name):
    greeting = get("Greeting", name)
    if not greeting:
        return  # Its ConfigMap names it as owner, so the garbage collector removes that.

    text = greeting["spec"]["text"]
    found = get("ConfigMap", name)
    held = found and found.get("data", {}).get("text")
    want("the text")
    see("the text" if held == text else "other text" if found else "no ConfigMap")

    apply(owner({
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": name},
        "data": {"text": text},
    }, greeting))

    status(greeting, {
        "observedGeneration": greeting["metadata"]["generation"],
        "conditions": [{"type": "Ready", "status": "True", "reason": "Stored"}],
    })
