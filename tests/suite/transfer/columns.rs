//! Columns whose names do not say what they hold: the import asks, and the caller answers.

use super::{counts, upload};
use crate::support::TestServer;

#[tokio::test]
async fn a_column_that_looks_like_codes_is_asked_about_before_any_is_generated() {
    let cases = [
        ("Slashtag,Destination\nmenu,example.com/m\nmap,example.com/p\n", "Slashtag"),
        ("Name,URL\nmenu,example.com/m\nmap,example.com/p\n", "Name"),
        (
            "id,Handle,Destination\n1,menu,example.com/m\n2,a b,example.org\n3,map,example.net\n",
            "Handle",
        ),
        ("Handle,URL\nmenu,example.com/m\nmap,example.org\nmap,example.org\n", "Handle"),
        ("id,slashtag,url\n9f3c,menu,example.com/m\n07ab,map,example.org\n", "slashtag"),
        ("from,to\n/menu,https://example.com/m\n/map,https://example.com/p\n", "from"),
        (
            r#"[{"path": "menu", "url": "example.com/m"}, {"path": "map", "url": "example.com/p"}]"#,
            "path",
        ),
    ];
    for (file, column) in cases {
        let server = TestServer::start().await;
        let question = upload(&server.admin, "", file).await.expect_problem(422, "column");
        assert!(question.contains(&format!("“code={column}”")), "{question}");
        assert_eq!(server.database.count("url_mappings").await, 0);

        upload(&server.admin, &format!("column=code={column}"), file).await.expect(200);
        assert_eq!(server.anonymous.visit("menu").await.location(), "https://example.com/m");
    }
}

#[tokio::test]
async fn a_code_may_come_once_in_each_domain() {
    let file = "Handle,Domain,Destination\na,x.example,example.com\na,y.example,example.org\n";
    upload(&TestServer::start().await.admin, "", file).await.expect_problem(422, "column");
}

#[tokio::test]
async fn codes_are_generated_once_the_caller_says_that_no_column_holds_any() {
    let server = TestServer::start().await;
    let file = "campaign,url\nmarch,example.com/a\napril,example.com/b\n";
    for answer in ["code=", "ignore=campaign", "tags=%231"] {
        let report = upload(&server.admin, &format!("dry_run=true&column={answer}"), file).await;
        assert_eq!(counts(&report.expect(200).json()), [2, 0, 0]);
    }
}

#[tokio::test]
async fn a_column_that_cannot_hold_codes_raises_no_question() {
    let server = TestServer::start().await;
    for (first, second) in [
        ("same", "same"),
        ("two words", "x"),
        ("2024-01-01", "2024-01-02"),
        ("1.5", "2.5"),
        ("", ""),
    ] {
        let file = format!("other,url\n{first},example.com/a\n{second},example.com/b\n");
        upload(&server.admin, "dry_run=true", file).await.expect(200);
    }
}

#[tokio::test]
async fn of_two_columns_with_urls_the_caller_names_the_target() {
    for (first, second, targets) in [
        ("url", "redirect", ["https://example.com/m", "https://example.org/"]),
        ("url", "redirect", ["https://example.com/m", "TBD"]),
        ("old", "new", ["https://example.com/m", "https://example.org/"]),
        ("url", "redirect", ["example.com/m", "www.example.org"]),
    ] {
        let [menu, map] = targets;
        let rows = format!("https://s.example/menu,{menu}\nhttps://s.example/map,{map}\n");
        let server = TestServer::start().await;
        let file = format!("{first},{second}\n{rows}");
        let question = upload(&server.admin, "", &file).await.expect_problem(422, "column");
        assert!(question.contains("Which is the target"), "{question}");

        let answer = format!("column=url={second}&column=short_url={first}");
        upload(&server.admin, &answer, &file).await.expect(200);
        assert_eq!(server.anonymous.visit("menu").await.location(), "https://example.com/m");
    }
}

#[tokio::test]
async fn a_wrong_answer_is_refused_with_the_right_ones() {
    let server = TestServer::start().await;
    for (answer, words) in [
        ("column=code=Slug", "It has: Slashtag, url"),
        ("column=code=%239", "no column “#9”"),
        ("column=colour=Slashtag", "one of: ignore, url"),
        ("column=code=Slashtag&column=code=url", "Choose one"),
    ] {
        let reply = upload(&server.admin, answer, "Slashtag,url\na,example.com\n").await;
        let detail = reply.expect_problem(422, "column");
        assert!(detail.contains(words), "{detail}");
    }
}

#[tokio::test]
async fn the_command_asks_by_naming_its_flag() {
    let server = TestServer::start().await;
    server.database.write_file("in.csv", "Slashtag,Destination\nmenu,example.com\n");
    assert!(server.database.run(&["import", "in.csv"]).await.failure().contains("--column"));
    server.database.run(&["import", "in.csv", "--column", "code=slashtag"]).await.ok();
    server.anonymous.visit("menu").await.expect(302);
}
