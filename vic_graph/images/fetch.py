"""Downloading an image, within a time and a size, from an address that is allowed."""

import socket
import time

import httpx

from vic_graph.images.addresses import PrivateAddressError, PublicTransport
from vic_graph.images.limits import UnusableImage, check_bytes

TIMEOUT_SECONDS = 20.0
MAX_REDIRECTS = 5

# Uncompressed, so that the size cap counts what is held in memory.
_HEADERS = {"User-Agent": "vic-graph", "Accept": "image/*,*/*;q=0.5", "Accept-Encoding": "identity"}


def fetch(url: str, *, allow_private: bool) -> bytes:
    # Errors are raised `from None`, as httpx's may quote a URL with its signature.
    try:
        transport = None if allow_private else PublicTransport()
        with httpx.Client(headers=_HEADERS, transport=transport) as client:
            return _download(client, httpx.URL(url))
    except socket.gaierror:
        raise UnusableImage("could not be fetched: the host's name is unknown.") from None
    except PrivateAddressError:
        raise UnusableImage(
            "does not lead to a public address. "
            "Pass load_image(url), or build the graph with trust_inputs=True."
        ) from None
    except (httpx.TimeoutException, TimeoutError):
        raise UnusableImage(f"could not be fetched within {TIMEOUT_SECONDS:g} seconds.") from None
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, ValueError, OverflowError):
        raise UnusableImage("is not a valid http(s) URL, or redirects to none.") from None
    except httpx.ConnectError as error:
        raise UnusableImage(f"could not be fetched: no connection ({error}).") from None
    except httpx.HTTPError:
        raise UnusableImage("could not be fetched: the server's reply was cut off.") from None


def _download(client: httpx.Client, url: httpx.URL) -> bytes:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    # Redirects are followed here because httpx would read each one's body without a cap.
    for _ in range(MAX_REDIRECTS + 1):
        with client.stream("GET", url, timeout=_time_left(deadline)) as response:
            if response.next_request is None:
                return _body(response, deadline)
            url = response.next_request.url
    raise UnusableImage(f"could not be fetched: it redirects more than {MAX_REDIRECTS} times.")


def _body(response: httpx.Response, deadline: float) -> bytes:
    if not response.is_success:
        raise UnusableImage(f"could not be fetched: the server said HTTP {response.status_code}.")
    check_bytes(int(response.headers.get("Content-Length", 0)))
    body = bytearray()
    for chunk in response.iter_raw():
        body += chunk
        check_bytes(len(body))
        _time_left(deadline)
    return bytes(body)


def _time_left(deadline: float) -> float:
    seconds = deadline - time.monotonic()
    if seconds <= 0:
        raise TimeoutError
    return seconds
