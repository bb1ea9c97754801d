//! QR codes, read back by a decoder that shares no code with the encoder.

use proptest::prelude::any;
use serde_json::json;
use snowlink::model::{
    account::{Role, Scope},
    colour::Colour,
    picture::Picture,
    qr::{ImageFormat, Style},
    site::Logo,
};

use crate::{
    appearance::put_logo,
    support::{TestServer, for_all, png},
};

/// Reads a picture as a camera's grey image. It stands on paper of its background's colour.
fn scan(side: usize, paper: [u8; 3], pixel: impl Fn(usize, usize) -> [u8; 3]) -> String {
    const PAPER: usize = 24;
    let grey = |x: usize, y: usize| {
        let inside = |at: usize| at.checked_sub(PAPER).filter(|&at| at < side);
        let colour = inside(x).zip(inside(y)).map_or(paper, |(x, y)| pixel(x, y));
        let [red, green, blue] = colour.map(u32::from);
        ((77 * red + 150 * green + 29 * blue) >> 8) as u8
    };
    let mut image =
        rqrr::PreparedImage::prepare_from_greyscale(side + 2 * PAPER, side + 2 * PAPER, grey);
    image.detect_grids().first().expect("no code was found").decode().unwrap().1
}

fn colour_at(picture: &Picture, x: usize, y: usize) -> [u8; 3] {
    *picture.pixel(x, y).first_chunk().unwrap()
}

fn scan_png(file: &[u8]) -> String {
    let picture = Picture::from_png(file).unwrap();
    // Whatever the margin, the first line has a pixel of the background.
    let first_line = (0..picture.width).map(|x| colour_at(&picture, x, 0));
    let paper = first_line.max_by(|a, b| Colour(*a).luminance().total_cmp(&Colour(*b).luminance()));
    scan(picture.width, paper.unwrap(), |x, y| colour_at(&picture, x, y))
}

/// Draws the dark squares of an SVG's path, and reads those.
fn scan_svg(svg: &str) -> String {
    let after = |mark| svg.split_once(mark).unwrap().1;
    let side: usize = after("viewBox=\"0 0 ").split(' ').next().unwrap().parse().unwrap();
    let mut pixels = vec![[255; 3]; side * side];
    for square in after("<path d=\"M").split('"').next().unwrap().split('M') {
        let (x, y) = square.split('h').next().unwrap().split_once(',').unwrap();
        pixels[y.parse::<usize>().unwrap() * side + x.parse::<usize>().unwrap()] = [0; 3];
    }
    scan(4 * side, [255; 3], |x, y| pixels[y / 4 * side + x / 4])
}

#[tokio::test]
async fn a_code_takes_colours_a_margin_a_size_and_the_logo_and_still_scans() {
    let server = TestServer::start().await;
    let code = server.admin.create(json!({ "url": "example.com" })).await;
    let expected = format!("{}/{code}?qr=1", server.admin.origin);
    let get = async |query: &str| {
        server.admin.get(&format!("/api/v1/links/{code}/qr?{query}")).await.expect(200)
    };
    put_logo(&server.admin, png(60, 40, [200, 0, 0])).await.expect(204);

    let plain = get("format=png").await.bytes;
    assert_eq!(
        (Picture::from_png(&plain).unwrap().width, scan_png(&plain)),
        (1024, expected.clone())
    );
    assert_eq!(scan_svg(&get("").await.text), expected);

    let style = "foreground=%23123456&background=ffe&margin=2&size=333&logo=true";
    let file = get(&format!("format=png&{style}")).await.bytes;
    let picture = Picture::from_png(&file).unwrap();
    assert_eq!([picture.width, picture.height], [333; 2]);
    let colours = [0, 24, 166].map(|at| colour_at(&picture, at, at));
    assert_eq!(colours, [[255, 255, 238], [0x12, 0x34, 0x56], [200, 0, 0]]);
    assert_eq!(scan_png(&file), expected);

    let svg = get(style).await.text;
    for part in
        ["#123456", "#ffffee", r#"width="333""#, "<path d=\"M2,2", "href=\"data:image/png;base64,"]
    {
        assert!(svg.contains(part), "{part}");
    }
    assert_eq!(scan_svg(&svg), expected);
}

#[test]
fn every_style_that_is_accepted_scans() {
    let colours = (any::<[u8; 3]>(), any::<[u8; 3]>(), any::<[u8; 3]>());
    let accepted = std::cell::Cell::new(0);
    for_all(
        120,
        (colours, 0..8_usize, any::<bool>(), 1..110_usize),
        |(colours, margin, logo, length)| {
            let (foreground, background) = (
                Some(Colour(colours.0.map(|it| it / 3 * 2))),
                Some(Colour(colours.1.map(|it| it | 128))),
            );
            let style =
                Style { foreground, background, margin: Some(margin), size: Some(320), logo };
            let Ok(design) = style.checked(Some(&Logo::new(png(8, 8, colours.2)))) else { return };
            let text = format!("https://go.example/{}?qr=1", "a".repeat(length));
            assert_eq!(scan_png(&design.file(&text, ImageFormat::Png).unwrap()), text);
            accepted.set(accepted.get() + 1);
        },
    );
    assert!(accepted.get() > 40);
}

#[tokio::test]
async fn what_would_not_scan_is_refused_by_name() {
    let server = TestServer::start().await;
    let code = server.admin.create(json!({ "url": "example.com" })).await;
    for (query, field, words) in [
        ("foreground=ffff00", "foreground", "too alike"),
        ("foreground=f00&background=0a0", "foreground", "too alike"),
        ("background=222", "background", "too alike"),
        ("foreground=fff&background=000", "foreground", "Swap"),
        ("foreground=red", "foreground", "not a colour"),
        ("margin=21", "margin", "from 0 to 20"),
        ("size=100000", "size", "from 64 to 4096"),
        ("format=png&size=64", "size", "or more"),
        ("logo=true", "logo", "No logo is set"),
    ] {
        let refused = server.admin.get(&format!("/api/v1/links/{code}/qr?{query}")).await;
        let detail = refused.expect_problem(422, field);
        assert!(detail.contains(words), "{query}: {detail}");
    }
}

#[tokio::test]
async fn the_pages_draw_download_and_explain_and_a_sheet_has_only_the_users_links() {
    let server = TestServer::start().await;
    let user = server.user("member", Role::Member).await;
    let (browser, key) =
        (server.browser(&user).await, server.client(Scope::Write, Some(&user)).await);
    let mut ids = Vec::new();
    for (client, slug) in [(&key, "菜单"), (&key, "door"), (&server.admin, "private")] {
        let link =
            client.post("/api/v1/links", json!({ "url": "example.com", "slug": slug })).await;
        ids.push(link.json()["id"].as_str().unwrap().to_owned());
    }
    let design = async |query| browser.get(&format!("/-/links/{}/qr/design?{query}", ids[0])).await;
    let file = design("download=png&size=200").await.expect(200);
    assert!(file.header("content-disposition").ends_with("%E8%8F%9C%E5%8D%95.png"));
    assert!(scan_png(&file.bytes).ends_with("/%E8%8F%9C%E5%8D%95?qr=1"));
    let refused = design("download=svg&foreground=eee").await.expect(422).text;
    assert!(refused.contains("too alike") && refused.contains(r##"value="#eeeeee""##));

    let query = String::from_iter([1, 2, 0, 1].map(|at| format!("link={}&", ids[at])));
    let sheet = browser.get(&format!("/-/qr-sheet?{query}")).await.expect(200).text;
    let scanned = Vec::from_iter(sheet.split("class=\"qr-image\"").skip(1).map(scan_svg));
    assert!(
        matches!(&scanned[..], [door, menu] if door.contains("/door?") && menu.contains("%E8"))
    );
    assert!(sheet.contains("cannot see them: 1.") && !sheet.contains("private"));
    let many = String::from_iter((0..201).map(|id| format!("link={id}&")));
    assert!(
        browser.get(&format!("/-/qr-sheet?{many}")).await.expect(422).text.contains("up to 200")
    );
}

#[tokio::test]
async fn the_command_writes_a_code_in_the_format_of_its_file() {
    let server = TestServer::start().await;
    server.admin.create(json!({ "url": "example.com", "slug": "menu" })).await;
    let file = server.database.folder().join("menu.PNG");
    let arguments =
        ["qr", "menu", "--size", "200", "--foreground", "#036", "--output", file.to_str().unwrap()];
    server.database.run(&arguments).await.ok();
    assert!(scan_png(&std::fs::read(&file).unwrap()).ends_with("/menu?qr=1"));
    assert!(scan_svg(&server.database.run(&["qr", "menu"]).await.ok()).ends_with("/menu?qr=1"));
}
