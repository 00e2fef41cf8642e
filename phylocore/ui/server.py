"""Streamlit's command line, kept from asking the outside world for this machine's address."""

from streamlit import net_util


def stop_address_lookups() -> None:
    """Patch Streamlit so that it never looks up this machine's IP address.

    Streamlit does so whenever a request has a foreign origin, to see whether that origin is this
    machine. No setting turns this off, and the app promises to send nothing.
    """
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]


if __name__ == "__main__":
    from streamlit.web.cli import main

    stop_address_lookups()
    main(prog_name="streamlit")
