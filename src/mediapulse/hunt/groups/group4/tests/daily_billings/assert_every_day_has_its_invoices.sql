-- No day is missing, the days add up to all invoices, and only a day with invoices has a paid share.

select count(*) as days
from {{ ref('daily_billings') }}
having
    count(*) != max(issued_on) - min(issued_on) + 1
    or sum(invoices) != (select count(*) from {{ ref('stg_billing__invoices') }})
    or bool_or((paid_share is null) != (invoices = 0))
