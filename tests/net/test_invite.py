from dataclasses import replace

import pytest

import hairpin as hp
from hairpin.net.invite import Invite, read_invite

INVITE = Invite("127.0.0.1", 4000, bytes(range(32)), b"0123456789abcdef")
TEXT = str(INVITE)


@pytest.mark.parametrize("host", ["127.0.0.1", "::1", "fe80::1%eth0", "race.example"])
def test_an_invite_is_found_in_whatever_it_was_pasted_with(host):
    invite = replace(INVITE, host=host)
    for wrapping in ("{}", " {}\r\n", '"{}"', "Join me at <{}>.", "hairpin join {} --bot"):
        assert read_invite(wrapping.format(invite)) == invite


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_invite_is_read_from_a_file(tmp_path, encoding):
    path = tmp_path / "my invite.txt"
    path.write_text(TEXT + "\r\n", encoding=encoding)
    assert read_invite(path) == read_invite(str(path)) == INVITE


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (TEXT[:-1], "cut short"),
        (TEXT + "0", "cut short"),
        (TEXT[3:], "lost its start"),
        (TEXT.replace(":4000", ""), "cut short"),
        (TEXT.replace(":4000", ":70000"), "port 70000"),
        (TEXT.replace("/1/", "/2/"), "format 2"),
        ("no-such-file", "or a file that holds it"),
    ],
)
def test_a_bad_invite_is_explained_without_its_secret(text, fault):
    with pytest.raises(hp.InputError, match=fault) as refusal:
        read_invite(text)
    assert INVITE.secret.hex()[:8] not in str(refusal.value)
    assert INVITE.secret.decode() not in repr(INVITE)
