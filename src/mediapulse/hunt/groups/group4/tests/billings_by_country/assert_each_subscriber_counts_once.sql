-- The countries' subscribers add up to the number of subscribers who have an invoice.

select sum(subscribers) as subscribers
from {{ ref('billings_by_country') }}
having sum(subscribers) != (select count(distinct subscriber_id) from {{ ref('stg_billing__invoices') }})
