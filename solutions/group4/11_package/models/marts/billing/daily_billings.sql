with invoices as (

    select * from {{ ref('stg_billing__invoices') }}

),

days as (

    {{ pulse_utils.day_spine('invoices', 'issued_on') }}

)

select
    days.date_day as issued_on,
    count(invoices.invoice_id) as invoices,
    {{ pulse_utils.safe_ratio('count(invoices.paid_on)', 'count(invoices.invoice_id)') }} as paid_share
from days
left join invoices on days.date_day = invoices.issued_on
group by days.date_day
