//! Made-up worlds of users, follows and spreading hashtags.
