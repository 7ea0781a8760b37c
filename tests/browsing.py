"""What a user does on a page, for the tests that drive a browser."""

HOSTILE = "</script><script>window.ran = 1</script><img src=x onerror='window.ran = 1'><!--"


def download_bytes(page, button):
    with page.expect_download() as started:
        page.locator(button).dispatch_event("click")
    return started.value.path().read_bytes()


def download(page, button="#export"):
    return download_bytes(page, button).decode()


def cursor(page):
    return int(page.locator(".cursor").get_attribute("data-gap"))


def character(page, text, number=0):
    return page.locator("[data-gap]", has_text=text).nth(number)


def press(page, *keys, at=None, number=0):
    if at:
        character(page, at, number).locator("> span").click()
    for key in keys:
        page.keyboard.press(key)


def choose(page, first, last):
    character(page, first).locator("> span").drag_to(character(page, last).locator("> span"))


def upload(page, field, **files):
    page.set_input_files(
        field,
        [
            {"name": name, "mimeType": "", "buffer": data.encode() if type(data) is str else data}
            for name, data in files.items()
        ],
    )


def load(page, content, expected="Loaded", author=""):
    """Load a corrections file, and return what the page says."""

    def answer(dialog):
        dialog.accept(author)

    page.evaluate("say(null)")
    page.on("dialog", answer)
    upload(page, "#file", **{"a.json": content})
    wait_for(page, "#message", expected)
    page.remove_listener("dialog", answer)
    return page.inner_text("#message")


def wait_for(page, selector, text):
    page.locator(selector, has_text=text).first.wait_for()


def is_on_screen(page, selector, within="body"):
    box, frame = (page.locator(each).first.bounding_box() for each in (selector, within))
    return all(
        frame[start] - 1 <= box[start] and box[start] + box[size] <= frame[start] + frame[size] + 1
        for start, size in (("x", "width"), ("y", "height"))
    )
