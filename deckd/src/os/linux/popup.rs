//! Desktop popups. They fail where there is no desktop, which is usual over ssh and not worth a word.

use fleet::notices::Notice;
use notify_rust::{Notification, NotificationResponse};

const ALLOW: &str = "allow";

fn notification(Notice { title, body }: &Notice) -> Notification {
    // Notification servers read the body as markup.
    let body = body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    Notification::new().appname("fm").summary(title).body(&body).finalize()
}

pub async fn show(notice: Notice) {
    let _ = notification(&notice).show_async().await;
}

/// Shows it with a button until it is `moot`, and returns whether that was pressed.
pub async fn ask(notice: Notice, moot: impl Future) -> bool {
    let Ok(popup) = notification(&notice).action(ALLOW, "Allow once").show_async().await else {
        return false;
    };
    let mut was_pressed = false;
    let take = |it: &NotificationResponse| {
        was_pressed = matches!(it, NotificationResponse::Action(it) if it == ALLOW)
    };
    tokio::select! {
        () = popup.wait_for_action_async(take) => {}
        _ = moot => popup.close_async().await,
    }
    was_pressed
}
