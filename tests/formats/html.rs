//! The page in a real browser. One test, because starting Chromium takes longer than all the rest.

use tenon_value::{Value, map};

use crate::browser::{Browser, ENTER, TAB};
use crate::fleets::{HOSTILE, Sides, hostile, routine, stack};

#[test]
fn the_page_works_in_chromium() {
    let (browser, page) = (Browser::start(), routine().report("html", &[]));
    browser.open(&page);
    it_opens_on_the_danger(&browser);
    filters_narrow_entries_and_tenants(&browser);
    it_follows_the_colour_scheme(&browser);
    browser.open(&page);
    the_keyboard_is_enough(&browser);
    assert_eq!(browser.console(), []);

    a_long_table_is_cut_but_searched_whole(&browser);

    browser.open(&hostile().report("html", &[]));
    hostile_text_stays_text(&browser);
    browser.open(&page.replace("<main>", "<main><script>document.title = 'ran'</script>"));
    assert_ne!(browser.evaluate("document.title").text(), "ran");
    assert!(browser.console()[0]["message"].text().contains("Content Security Policy"));

    browser.emulate("setScriptExecutionDisabled", map! { "value" => true });
    browser.open(&page);
    it_reads_without_its_script(&browser);
}

fn it_opens_on_the_danger(browser: &Browser) {
    assert_eq!(browser.texts("h1"), ["Dangerous: 1 resource deleted"]);
    assert_eq!(browser.texts(".danger h3"), ["1. Deletion team-07/main: deletes Database orders"]);
    assert_eq!(browser.texts("#chosen"), ["team-07/main"]);
    assert_eq!(browser.texts("g.deleted text"), ["orders Database", "deleted"]);
    assert_eq!(browser.texts("g.changed text"), ["logs Bucket", "changed"]);
    assert_eq!(browser.texts("path.needs").len(), 2);
    assert_eq!(browser.evaluate("document.querySelectorAll('figure').length"), Value::from(3));
}

fn filters_narrow_entries_and_tenants(browser: &Browser) {
    assert_eq!(browser.texts("#shown"), ["3 of 3 entries, 12 of 12 tenants"]);
    browser.click("#tenant");
    browser.press(&["TEAM-1"]);
    assert_eq!(browser.texts("h3 a"), ["2."]);
    assert_eq!(browser.texts("tbody th"), ["team-10/main", "team-11/main", "team-12/main"]);
    browser.click("button");
    // The kinds are Bucket, Cluster, Database and Stack.
    browser.click("option[value='1']");
    assert_eq!(browser.texts("h3 a"), ["3."]);
    assert_eq!(browser.texts("tbody th"), ["team-01/main", "team-02/main", "team-03/main"]);
    assert_eq!(browser.texts("g.changed tspan"), ["Cluster", "Bucket"]);
    browser.click("#tenant");
    browser.press(&["07"]);
    assert_eq!(browser.texts("#shown, article, figure"), ["0 of 3 entries, 0 of 12 tenants"]);
    browser.click("option[value='3']");
    assert_eq!(browser.texts("h3 a"), ["1.", "2."]);
}

fn it_follows_the_colour_scheme(browser: &Browser) {
    let background = |scheme: &str| {
        let feature = map! { "name" => "prefers-color-scheme", "value" => scheme };
        browser.emulate("setEmulatedMedia", map! { "features" => Value::from_iter([feature]) });
        browser.evaluate("getComputedStyle(document.body).backgroundColor")
    };
    assert_ne!(background("dark"), background("light"));
}

fn the_keyboard_is_enough(browser: &Browser) {
    // Past the kinds, the button, the one entry and the first tenant.
    browser.press(&[TAB, "team-1", ENTER, TAB, TAB, TAB, TAB, TAB, ENTER]);
    assert_eq!(browser.texts("#chosen"), ["team-11/main"]);
    assert_eq!(browser.texts("figure").len(), 1);
}

fn a_long_table_is_cut_but_searched_whole(browser: &Browser) {
    let sides = Sides::of(|_| (0..210).map(|number| (format!("t{number:03}"), stack([]))).collect());
    browser.open(&sides.report("html", &[]));
    assert_eq!(browser.texts("h1"), ["No changes in 210 tenants"]);
    assert_eq!(browser.texts("tbody th").len(), 200);
    assert!(browser.texts("#shown")[0].ends_with("210 of 210 tenants (the first 200 are listed)"));
    browser.press(&[TAB, "t209"]);
    assert_eq!(browser.texts("tbody th"), ["t209/main"]);
}

fn hostile_text_stays_text(browser: &Browser) {
    assert_eq!(browser.console(), []);
    assert!(browser.evaluate("document.title").text().starts_with("Dangerous"));
    assert_eq!(
        browser.evaluate("document.querySelectorAll('script, img, #EVIL, [onerror]').length"),
        Value::from(1)
    );
    for text in &HOSTILE[..4] {
        assert!(browser.texts("h3 code").contains(&(*text).to_owned()), "{text}");
        assert!(
            browser.evaluate("document.querySelector('#graphs').textContent").text().contains(text),
            "{text}"
        );
    }
}

fn it_reads_without_its_script(browser: &Browser) {
    assert_eq!(browser.texts("form, figure"), [""; 0]);
    assert_eq!(browser.texts("h3 a"), ["1.", "2.", "3."]);
    browser.click("tbody a");
    assert_eq!(browser.texts("g.deleted tspan"), ["Database"]);
}
