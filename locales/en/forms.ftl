## Every form

form-outcome-unknown = This form was sent before, and what came of it is not known. Check whether it took effect before you send it again.
done-lapsed = Your login had ended. What you typed is kept, and is sent once you have logged in.
resume = You are logged in again
resume-text = Continue to send the form as you filled it in.
show-password = Show
hide-password = Hide
