use super::*;

fn parse(text: &str) -> Result<Url> {
    Url::parse(text, &|name| (name == "PGPASSWORD").then(|| "other".into()), None)
}

fn servers_of(text: &str) -> Vec<String> {
    let servers = parse(text).unwrap().servers;
    servers.iter().map(|server| format!("{} {}", server.host, server.port)).collect()
}

#[test]
fn each_host_gets_its_own_port_or_the_only_one() {
    assert_eq!(servers_of(" POSTGRESQL://a:1,[::1]:2,c/db\r\n"), ["a 1", "::1 2", "c 5432"]);
    assert_eq!(servers_of("host = a,b port=7"), ["a 7", "b 7"]);
    assert_eq!(servers_of("postgres://%2Frun%2Fpg/db"), ["/run/pg 5432"]);
    assert_eq!(servers_of("postgres://a:1/db?host=b&port=2&port=3"), ["b 3"]);
    assert_eq!(servers_of("postgres:///db"), [format!("{} 5432", default_host())]);
}

#[test]
fn a_password_is_taken_as_typed() {
    for (text, user, password, database) in [
        ("postgres://me:p@s/s?w#rd@db/piton", "me", "p@s/s?w#rd", "piton"),
        ("postgres://me:a%40b+100%@db", "me", "a@b+100%", "me"),
        ("postgres://db/a@b?user=me@corp", "me@corp", "other", "a@b"),
        (r"host=db user='a b' password='it\'s \\' dbname=x\ y", "a b", r"it's \", "x y"),
    ] {
        let url = parse(text).unwrap();
        let [server] = &url.servers[..] else { panic!("{text}") };
        assert_eq!((&*server.host, &*url.user, url.database()), ("db", user, database));
        assert_eq!(url.password(server).unwrap(), password.as_bytes());
    }
}

#[test]
fn a_fault_is_named_without_the_password() {
    for (text, words) in [
        ("postgres://me:hunter2", "port in the team's URL is not valid"),
        ("mysql://me:hunter2@db?a=b", "is not PostgreSQL's"),
        ("hunter2", "is not PostgreSQL's"),
        ("postgres://me:hunter2@db?pool_size=1", "pool_size in the team's URL is not an option"),
        ("postgres://db?password=my&hunter2", "no = after the word that follows the password"),
        ("password=my hunter2", "no = after the word that follows the password"),
        ("password='hunter2", "no closing quote after password"),
        ("postgres://me:hunter2%00@db", "in its password"),
        ("postgres://me:hunter2@[::1/db", "IPv6"),
        ("postgres://me:hunter2@db?sslmode", "no = after sslmode"),
        ("host=db gssencmode=require", "gssencmode in the team's URL asks for what Piton cannot"),
    ] {
        let message = parse(text).err().unwrap().to_string();
        assert!(message.contains(words) && !message.contains("hunter2"), "{text}: {message}");
    }
}

#[test]
fn files_may_have_a_byte_order_mark_and_windows_line_ends() {
    let file = |text: &str| {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
        file
    };
    let passwords = file("db:*:*:ann:secret\n\n");
    let services =
        file(&format!("[a]\n\n  host=db\nuser=ann\npassfile={}", passwords.path().display()));
    let variable =
        |name: &str| (name == "PGSERVICEFILE").then(|| services.path().display().to_string());
    let url = Url::parse("service=a", &variable, None).unwrap();
    assert_eq!(url.password(&url.servers[0]).unwrap(), b"secret");
}
