with invoices as (

    select * from {{ ref('fct_invoices') }}

)

select
    subscriber_id,
    count(*) as invoices,
    sum(amount_due) as invoiced
from invoices
group by subscriber_id
